//! Square fields in NumPy's format.

use std::io::{self, Cursor};

use npyz::num_complex::Complex;
use npyz::{AutoSerialize, DType, Deserialize, NpyFile, Order, TypeChar, WriterBuilder};

/// The sides that a field may have.
pub const SIZES: std::ops::RangeInclusive<usize> = 16..=8192;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// A square field, indexed `[y, x]`.
pub struct Array {
    pub size: usize,
    pub real: Vec<f32>,
    pub imaginary: Option<Vec<f32>>,
}

/// Writes one plane as real numbers, or two as complex ones.
pub fn write(out: &mut dyn io::Write, planes: &[f32], size: usize) -> io::Result<()> {
    fn write<T: AutoSerialize>(
        out: &mut dyn io::Write,
        size: usize,
        values: impl Iterator<Item = T>,
    ) -> io::Result<()> {
        let mut writer = npyz::WriteOptions::new().default_dtype().shape(&[size as u64; 2]).writer(out).begin_nd()?;
        writer.extend(values)?;
        writer.finish()
    }
    match planes.split_at(size * size) {
        (real, []) => write(out, size, real.iter().copied()),
        (real, imaginary) => write(out, size, real.iter().zip(imaginary).map(|(&re, &im)| Complex::new(re, im))),
    }
}

/// A field whose parts are within `largest`, and real unless `complex`; or else what is wrong with the file.
pub fn parse(bytes: &[u8], complex: bool, largest: f64) -> Result<Array, String> {
    check_header(bytes)?;
    let file =
        NpyFile::new(Cursor::new(bytes)).map_err(|error| format!("its header is damaged ({})", first_line(&error)))?;
    let sides: Vec<_> = file.shape().iter().filter(|&&side| side != 1).map(|&side| side as usize).collect();
    let size = match sides[..] {
        [rows, columns] if rows == columns && SIZES.contains(&rows) => rows,
        _ => {
            return Err(format!(
                "its shape is {:?}, not a square with a side of {} to {}",
                file.shape(),
                SIZES.start(),
                SIZES.end()
            ));
        }
    };
    let by_columns = file.order() == Order::Fortran;
    let DType::Plain(kind) = file.dtype() else { return Err("it holds records, not numbers".into()) };
    let real = |value: f64| [value as f32, 0.0];
    let values = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 2) => read(file, |value: vkhip::half::f16| real(value.into())),
        (TypeChar::Float, 4) => read(file, |value: f32| real(value.into())),
        (TypeChar::Float, 8) => read(file, real),
        (TypeChar::Int, 1) => read(file, |value: i8| real(value.into())),
        (TypeChar::Int, 2) => read(file, |value: i16| real(value.into())),
        (TypeChar::Int, 4) => read(file, |value: i32| real(value.into())),
        (TypeChar::Int, 8) => read(file, |value: i64| real(value as f64)),
        (TypeChar::Uint, 1) => read(file, |value: u8| real(value.into())),
        (TypeChar::Uint, 2) => read(file, |value: u16| real(value.into())),
        (TypeChar::Uint, 4) => read(file, |value: u32| real(value.into())),
        (TypeChar::Uint, 8) => read(file, |value: u64| real(value as f64)),
        (TypeChar::Bool, 1) => read(file, |value: bool| real(value.into())),
        (TypeChar::Complex, 8) => read(file, |value: Complex<f32>| [value.re, value.im]),
        (TypeChar::Complex, 16) => read(file, |value: Complex<f64>| [value.re as f32, value.im as f32]),
        _ => return Err(format!("its type is {kind}, which is no float, integer or complex number of up to 64 bits")),
    };
    let values = values.map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => "it is cut off".into(),
        _ => first_line(&error),
    })?;
    let at = |index: usize| values[if by_columns { index % size * size + index / size } else { index }];
    let fault = |[re, im]: [f32; 2]| match f64::from(re.abs().max(im.abs())) {
        _ if re.is_nan() || im.is_nan() => Some("is NaN".into()),
        size if size > largest => Some(format!("is beyond ±{largest:e}")),
        _ => (im != 0.0 && !complex).then(|| "is complex, and this scene's field is real".into()),
    };
    if let Some((index, fault)) = (0..size * size).find_map(|index| Some((index, fault(at(index))?))) {
        return Err(format!("the value at [{}, {}] {fault}", index / size, index % size));
    }
    let part = |part: usize| (0..size * size).map(|index| at(index)[part]).collect();
    Ok(Array { size, real: part(0), imaginary: complex.then(|| part(1)) })
}

/// The parser trusts a header's length, nesting and numbers, and would allocate, recurse or overflow on absurd ones.
fn check_header(bytes: &[u8]) -> Result<(), String> {
    let cut_off = || "it is cut off".to_owned();
    let end_of_length = if *bytes.get(MAGIC.len()).ok_or_else(cut_off)? == 1 { 10 } else { 12 };
    let length =
        bytes.get(8..end_of_length).ok_or_else(cut_off)?.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
    if length > 10_000 {
        return Err(format!("its header claims {length} bytes"));
    }
    let header = String::from_utf8_lossy(bytes.get(end_of_length..end_of_length + length).ok_or_else(cut_off)?);
    if header.contains('[') {
        return Err("it holds records, not numbers".into());
    }
    let shape = header.split_once('(').and_then(|(_, rest)| rest.split_once(')')).unwrap_or_default().0;
    let cells: f64 =
        shape.split(',').filter_map(|side| side.trim().parse::<f64>().ok()).map(|side| side.max(1.0)).product();
    if cells > 1e12 {
        return Err(format!("its shape, ({shape}), is absurd"));
    }
    if header.matches(['(', '{']).count() > 2 { Err("its header is damaged".into()) } else { Ok(()) }
}

fn read<T: Deserialize>(file: NpyFile<Cursor<&[u8]>>, widen: impl Fn(T) -> [f32; 2]) -> io::Result<Vec<[f32; 2]>> {
    file.data::<T>().map_err(io::Error::other)?.map(|value| value.map(&widen)).collect()
}

fn first_line(error: &io::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}
