//! From the threads of a running program to one ordered stream.
