//! Compiles a scene's drawing, `shaders/SCENE/SCENE.wgsl` with `shaders/view.wgsl`, to `SCENE.spv`.
//!
//! A line `// include NAME` adds another file of `shaders/`.

use std::fs;
use std::path::Path;

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::Result;

pub fn build(scene: &str, out: &Path) -> Result<()> {
    let path = format!("shaders/{scene}/{scene}.wgsl");
    // WGSL's declarations may come in any order. With the scene first, its line numbers are right in messages.
    let mut source = fs::read_to_string(&path)?;
    let includes: Vec<_> =
        source.lines().filter_map(|line| line.strip_prefix("// include ")).map(str::to_owned).collect();
    for name in includes.into_iter().chain(["view.wgsl".into()]) {
        source += &fs::read_to_string(format!("shaders/{name}"))?;
    }
    let module =
        naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string_with_path(&source, &path))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::IMMEDIATES)
        .validate(&module)
        .map_err(|error| error.emit_to_string_with_path(&source, &path))?;
    let options = spv::Options { lang_version: (1, 3), force_loop_bounding: false, ..Default::default() };
    let words = spv::write_vec(&module, &info, &options, None)?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    Ok(fs::write(out.join(format!("{scene}.spv")), bytes)?)
}
