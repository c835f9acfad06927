//! The driver's compiler of PTX. It takes only the PTX that vkhip ships, and builds the source that lies beside it in that file.

use std::path::PathBuf;

use rmpv::Value;

use crate::code_object;
use crate::compiler::build;
use crate::cxx::Unit;
use crate::faults::misuse;

pub fn compile(ptx: &str) -> Vec<u8> {
    let file = flate2::read::GzDecoder::new(&include_bytes!("../../../../assets/kernels.ptx.gz")[..]);
    let shipped = rmpv::decode::read_value(&mut std::io::BufReader::new(file)).unwrap();
    let Some(index) = shipped["ptx"].as_array().unwrap().iter().position(|known| known.as_str() == Some(ptx)) else {
        misuse(format_args!("this is not the PTX that vkhip ships"))
    };
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let headers =
        shipped["headers"].as_map().unwrap().iter().map(|(name, header)| (text(name), text(header))).collect();
    let unit = Unit { name: "shipped.hip".into(), text: text(&shipped["sources"][index]), headers, ..Unit::default() };
    let library = build(unit, &PathBuf::from(std::env::var_os("STAND_IN_CACHE").unwrap())).unwrap();
    code_object::write(&library, code_object::this_card())
}
