//! Embeds the demo's shaders and kernels and, on request, regenerates the vendor bindings.

#[cfg(feature = "bindgen")]
#[path = "build/bindings.rs"]
mod bindings;
#[cfg(feature = "demo")]
#[path = "build/commit.rs"]
mod commit;
#[cfg(any(feature = "demo", feature = "viewer"))]
#[path = "build/kernels.rs"]
mod kernels;
#[cfg(feature = "demo")]
#[path = "build/shaders.rs"]
mod shaders;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Err(error) = run() {
        // Compilers' messages have many lines, which returning the error would print escaped.
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn run() -> Result<()> {
    #[cfg(feature = "bindgen")]
    bindings::regenerate()?;
    #[cfg(any(feature = "demo", feature = "viewer"))]
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    #[cfg(feature = "viewer")]
    kernels::build(
        "viewer",
        &["element", "gather", "reduction", "paint"].map(|name| format!("src/viewer/{name}.hip")),
        &out,
    )?;
    #[cfg(feature = "demo")]
    {
        commit::announce();
        println!("cargo::rerun-if-changed=shaders");
        for entry in std::fs::read_dir("shaders")? {
            let folder = entry?.path();
            if let Some(scene) = folder.file_name().and_then(|name| name.to_str()).filter(|_| folder.is_dir()) {
                kernels::build(scene, &[format!("shaders/{scene}/{scene}.hip")], &out)?;
                shaders::build(scene, &out)?;
            }
        }
    }
    Ok(())
}
