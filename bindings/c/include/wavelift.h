/* wavelift's C interface. cbindgen writes this file from the sources beside it.
 *
 * Strings end in a zero byte. A function that can fail returns NULL or false and, unless `error` is NULL, stores
 * an error there that the caller frees. What an object hands out lives as long as that object. Any number of
 * threads may share an object while none changes or frees it. Enumerations may gain values. */

#ifndef WAVELIFT_H
#define WAVELIFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An argument that points to a global buffer. A run that succeeds writes the bytes that changed to `data`.
#define WAVELIFT_ARG_BUFFER 0

// An argument that is the value in `data`.
#define WAVELIFT_ARG_VALUE 1

// An argument that points to `size` bytes of LDS. It has no `data`.
#define WAVELIFT_ARG_LOCAL 2

// Whose fault an error is.
typedef enum WaveliftErrorKind {
  // The input cannot be read.
  WAVELIFT_ERROR_KIND_INPUT,
  // The options or arguments are wrong.
  WAVELIFT_ERROR_KIND_OPTIONS,
  // The input is sound, but the target lacks an operation or a resource that it needs.
  WAVELIFT_ERROR_KIND_TARGET,
  // A bug in wavelift.
  WAVELIFT_ERROR_KIND_INTERNAL,
  // A kernel that was run broke a rule.
  WAVELIFT_ERROR_KIND_FAULT,
} WaveliftErrorKind;

// A target, options, and libraries to link against.
typedef struct WaveliftCompiler WaveliftCompiler;

// Why a call failed.
typedef struct WaveliftError WaveliftError;

// A compiled module.
typedef struct WaveliftOutput WaveliftOutput;

// What a kernel costs. Only the library makes these, and may add fields at the end.
typedef struct WaveliftKernel {
  // Its name.
  const char *name;
  // Vector registers.
  uint32_t vgprs;
  // Accumulation registers.
  uint32_t agprs;
  // Scalar registers.
  uint32_t sgprs;
  // How many vector registers were spilled.
  uint32_t vgpr_spills;
  // How many scalar registers were spilled.
  uint32_t sgpr_spills;
  // Bytes of LDS in a workgroup, before any that the launch adds.
  uint32_t lds_bytes;
  // Bytes of scratch for each work-item.
  uint32_t scratch_bytes;
  // Waves per SIMD.
  uint32_t occupancy;
  // Bytes of machine code.
  uint32_t code_bytes;
} WaveliftKernel;

// One argument of a kernel.
typedef struct WaveliftArg {
  // One of the `WAVELIFT_ARG_` constants.
  uint32_t kind;
  // Its bytes. Buffers that overlap are run as separate copies.
  void *data;
  // How many there are.
  size_t size;
} WaveliftArg;

// One dispatch of one kernel.
typedef struct WaveliftLaunch {
  // The kernel's name.
  const char *kernel;
  // Work-items along each axis. Axes that are not used are left 0.
  uint32_t grid[3];
  // The size of a workgroup, likewise.
  uint32_t workgroup[3];
  // The kernel's arguments, in order.
  const struct WaveliftArg *args;
  // How many there are.
  size_t arg_count;
} WaveliftLaunch;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A compiler for a processor such as "gfx1100", in modes such as "+wavefrontsize64,+cumode".
// Either may be NULL. What they leave open, the IR's `target-cpu` and `target-features` choose.
struct WaveliftCompiler *wavelift_compiler_new(const char *cpu,
                                               const char *features,
                                               struct WaveliftError **error);

// Chooses assembly text as the output, in place of a code object.
void wavelift_compiler_set_assembly(struct WaveliftCompiler *compiler, bool assembly);

// Chooses whether the output has line tables. The code is the same.
void wavelift_compiler_set_debug_info(struct WaveliftCompiler *compiler, bool debug_info);

// Chooses whether the code is optimised, as it is at first. If not, as with `-O0`, it compiles sooner and runs slower.
void wavelift_compiler_set_optimise(struct WaveliftCompiler *compiler,
                                    bool optimise);

// Sets the bytes of LDS that each launch will add to a kernel's own. On amdgcn they count towards occupancy.
void wavelift_compiler_set_dynamic_lds(struct WaveliftCompiler *compiler, uint32_t bytes);

// Chooses whether any floating-point product may be fused with a sum, whatever its flags in the IR.
void wavelift_compiler_set_fp_fusion(struct WaveliftCompiler *compiler, bool fp_fusion);

// Links a copy of `size` bytes of bitcode or IR text into all that is compiled from now on. Errors call it `name`.
void wavelift_compiler_link(struct WaveliftCompiler *compiler,
                            const char *name,
                            const void *text,
                            size_t size);

// Compiles the kernels in `size` bytes of LLVM bitcode or IR text. Errors and line tables call it `name`.
struct WaveliftOutput *wavelift_compile(const struct WaveliftCompiler *compiler,
                                        const char *name,
                                        const void *text,
                                        size_t size,
                                        struct WaveliftError **error);

// Frees a compiler, or does nothing for NULL. Its outputs live on.
void wavelift_compiler_free(struct WaveliftCompiler *compiler);

// Whose fault it is.
enum WaveliftErrorKind wavelift_error_kind(const struct WaveliftError *error);

// A report for people, which may have several lines.
const char *wavelift_error_message(const struct WaveliftError *error);

// The line of IR that was refused, counted from 1, or 0 if no one line was.
size_t wavelift_error_line(const struct WaveliftError *error);

// Frees an error, or does nothing for NULL.
void wavelift_error_free(struct WaveliftError *error);

// The code object or text. A zero byte follows it, so text can be used as a string.
const void *wavelift_output_data(const struct WaveliftOutput *output);

// The size of the data, without that zero.
size_t wavelift_output_size(const struct WaveliftOutput *output);

// The kernel at `index` in the order of the input, or NULL past the last.
const struct WaveliftKernel *wavelift_output_kernel(const struct WaveliftOutput *output, size_t index);

// Frees an output, or does nothing for NULL.
void wavelift_output_free(struct WaveliftOutput *output);

// Runs a kernel in `size` bytes of a code object, PTX or IR text, on the strict simulator or an interpreter.
bool wavelift_run(const void *program,
                  size_t size,
                  const struct WaveliftLaunch *launch,
                  struct WaveliftError **error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WAVELIFT_H */
