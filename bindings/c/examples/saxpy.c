/* Compiles the IR on standard input, which is examples/saxpy.ll, and runs it. */
#include <stdio.h>

#include <wavelift.h>

static int fail(WaveliftError *error) {
    fprintf(stderr, "%s\n", wavelift_error_message(error));
    wavelift_error_free(error);
    return 1;
}

int main(void) {
    static char text[65536];
    size_t size = fread(text, 1, sizeof text, stdin);

    WaveliftError *error = NULL;
    WaveliftCompiler *compiler = wavelift_compiler_new("gfx1100", NULL, &error);
    if (!compiler) return fail(error);
    WaveliftOutput *output = wavelift_compile(compiler, "saxpy.ll", text, size, &error);
    wavelift_compiler_free(compiler);
    if (!output) return fail(error);

    float y[] = {10, 20, 30, 40}, x[] = {1, 2, 3, 4}, a = 2;
    WaveliftArg args[] = {
        {WAVELIFT_ARG_BUFFER, y, sizeof y},
        {WAVELIFT_ARG_BUFFER, x, sizeof x},
        {WAVELIFT_ARG_VALUE, &a, sizeof a},
    };
    WaveliftLaunch launch = {.kernel = "saxpy", .grid = {4}, .workgroup = {4}, .args = args, .arg_count = 3};
    bool ran = wavelift_run(wavelift_output_data(output), wavelift_output_size(output), &launch, &error);
    wavelift_output_free(output);
    if (!ran) return fail(error);

    printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
    return 0;
}
