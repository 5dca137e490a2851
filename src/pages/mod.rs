//! One folder for each lab. Pages hold no science.

pub mod topology;
