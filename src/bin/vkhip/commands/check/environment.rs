//! What decides which devices a program sees, and where its windows go.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::loader;

pub const QUESTION: &str = "environment";

/// The variables that choose devices, drivers and libraries, by how their names start.
const VARIABLES: &[&str] = &[
    "VK_",
    "MESA_VK_",
    "DRI_PRIME",
    "__NV_PRIME_",
    "__VK_LAYER_NV_",
    "AMD_VULKAN_ICD",
    "RADV_",
    "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER",
    "CUDA_PATH",
    "CUDA_HOME",
    "NVIDIA_VISIBLE_DEVICES",
    "NVIDIA_DRIVER_CAPABILITIES",
    "HIP_VISIBLE_DEVICES",
    "HIP_PATH",
    "ROCR_VISIBLE_DEVICES",
    "ROCM_PATH",
    "HSA_OVERRIDE_",
    "GPU_DEVICE_ORDINAL",
    "LD_LIBRARY_PATH",
];

#[derive(Serialize, Deserialize)]
pub struct Environment {
    /// The window system and the desktop, or why there is none.
    pub display: String,
    /// The Vulkan loader's complaints, which name the drivers that did not load.
    pub loader: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

impl Environment {
    /// Inspects the environment. This loads drivers, so call it only in a child process.
    pub fn find() -> Self {
        let desktop = std::env::var("XDG_CURRENT_DESKTOP").map_or(String::new(), |desktop| format!(", {desktop}"));
        let display = vkhip::application::system()
            .map_or_else(|error| error.cause().into(), |system| format!("{system}{desktop}"));
        Self { display, loader: loader::complaints(), ..Self::from_the_variables() }
    }

    /// Reads only the environment variables. It is the fallback if the child that runs `find` dies.
    pub fn from_the_variables() -> Self {
        let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            (name.display().to_string(), value.display().to_string())
        };
        let chooses = |(name, _): &(String, String)| VARIABLES.iter().any(|start| name.starts_with(start));
        let variables = std::env::vars_os().map(text).filter(chooses).collect();
        Self { display: "unknown".into(), loader: Vec::new(), variables }
    }

    /// Returns the environment as (name, value) pairs, for a report.
    pub fn lines(&self) -> Vec<(String, String)> {
        let complaints = self.loader.iter().map(|complaint| ("Vulkan loader".into(), complaint.clone()));
        let variables = self.variables.iter().map(|(name, value)| ("variable".into(), format!("{name}={value}")));
        [("display".into(), self.display.clone())].into_iter().chain(complaints).chain(variables).collect()
    }
}
