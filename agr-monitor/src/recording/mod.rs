//! The `.agr` file.
