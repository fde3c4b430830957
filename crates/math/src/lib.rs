//! Numeric building blocks shared by the trainers and the retrievers.
