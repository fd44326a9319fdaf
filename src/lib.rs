//! A GPU code generator that needs no LLVM.
