//! How a program reaches the entry points.

mod table;
