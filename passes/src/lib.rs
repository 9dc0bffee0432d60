//! The passes between the checker and the emitter, one to a file.
