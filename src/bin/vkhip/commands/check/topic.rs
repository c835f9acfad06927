//! The five things that `check` gives an answer on.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Memory,
    Semaphores,
    Images,
    Kernels,
    Matmul,
}

impl Topic {
    pub const ALL: [Topic; 5] = [Topic::Memory, Topic::Semaphores, Topic::Images, Topic::Kernels, Topic::Matmul];
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["memory", "semaphores", "images", "kernels", "matmul"][*self as usize])
    }
}
