//! Embeds the demo's shaders and kernels and, on request, regenerates the vendor bindings.

#[cfg(feature = "bindgen")]
#[path = "build/bindings.rs"]
mod bindings;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "bindgen")]
    bindings::regenerate()?;
    Ok(())
}
