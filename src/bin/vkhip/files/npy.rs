//! Fields in NumPy's format.

use std::io::{self, Cursor};

use npyz::num_complex::Complex;
use npyz::{AutoSerialize, DType, Deserialize, NpyFile, Order, TypeChar, WriterBuilder};

/// The sides that a field may have.
pub const SIZES: std::ops::RangeInclusive<usize> = 16..=8192;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The kind of array that a scene's field is.
#[derive(Clone, Copy)]
pub struct ArrayKind {
    pub is_complex: bool,
    /// Whether the array is indexed `[component, z, y, x]`, rather than `[y, x]`.
    pub is_cube: bool,
    /// The largest magnitude allowed for a value, or for either part of a complex one.
    pub largest: f64,
    /// The most cells allowed along a side.
    pub most_cells: usize,
}

impl ArrayKind {
    pub fn shape(self, size: usize) -> Vec<usize> {
        if self.is_cube { vec![3, size, size, size] } else { vec![size, size] }
    }

    /// Returns the side of a field with this shape, and whether the components are its last axis.
    fn size_of(self, shape: &[u64]) -> Result<(usize, bool), String> {
        let mut sides: Vec<_> = shape.iter().filter(|&&side| side != 1).map(|&side| side as usize).collect();
        let has_components_last = self.is_cube && sides.last() == Some(&3);
        sides.rotate_right(has_components_last.into());
        let size = sides.last().copied().unwrap_or(0);
        let least = *SIZES.start();
        let most = self.most_cells;
        if sides == self.shape(size) && (least..=most).contains(&size) {
            return Ok((size, has_components_last));
        }
        let wanted = if self.is_cube { "[3, N, N, N] or [N, N, N, 3] with an N" } else { "a square with a side" };
        Err(format!("its shape is {shape:?}, not {wanted} of {least} to {most}"))
    }
}

pub struct Array {
    pub size: usize,
    pub real: Vec<f32>,
    pub imaginary: Option<Vec<f32>>,
}

/// Writes an array of f32. If there are twice as many `values` as the shape holds, the second half are imaginary parts.
pub fn write(out: &mut dyn io::Write, values: &[f32], shape: &[usize]) -> io::Result<()> {
    fn write<T: AutoSerialize>(
        out: &mut dyn io::Write,
        shape: &[usize],
        values: impl Iterator<Item = T>,
    ) -> io::Result<()> {
        let shape: Vec<_> = shape.iter().map(|&side| side as u64).collect();
        let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
        writer.extend(values)?;
        writer.finish()
    }
    match values.split_at(shape.iter().product()) {
        (real, []) => write(out, shape, real.iter().copied()),
        (real, imaginary) => write(out, shape, real.iter().zip(imaginary).map(|(&re, &im)| Complex::new(re, im))),
    }
}

/// Parses a field of the `wanted` kind. The error says what is wrong with the file.
pub fn parse(bytes: &[u8], wanted: ArrayKind) -> Result<Array, String> {
    check_header(bytes)?;
    let file =
        NpyFile::new(Cursor::new(bytes)).map_err(|error| format!("its header is damaged ({})", first_line(&error)))?;
    let (size, has_components_last) = wanted.size_of(file.shape())?;
    let mut shape = wanted.shape(size);
    shape.rotate_left(has_components_last.into());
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
    let ArrayKind { is_complex, largest, .. } = wanted;
    let at = |index: usize| values[if by_columns { in_fortran_order(index, &shape) } else { index }];
    let fault = |[re, im]: [f32; 2]| match f64::from(re.abs().max(im.abs())) {
        _ if re.is_nan() || im.is_nan() => Some("is NaN".into()),
        size if size > largest => Some(format!("is beyond ±{largest:e}")),
        _ => (im != 0.0 && !is_complex).then(|| "is complex, and this scene's field is real".into()),
    };
    if let Some((index, fault)) = (0..values.len()).find_map(|index| Some((index, fault(at(index))?))) {
        let mut place: Vec<_> = last_axis_first(index, &shape).map(|(place, _)| place).collect();
        place.reverse();
        return Err(format!("the value at {place:?} {fault}"));
    }
    let cells = values.len() / 3;
    let in_the_file = |index: usize| if has_components_last { index % cells * 3 + index / cells } else { index };
    let part = |part: usize| (0..values.len()).map(|index| at(in_the_file(index))[part]).collect();
    Ok(Array { size, real: part(0), imaginary: is_complex.then(|| part(1)) })
}

/// Splits a row-major index into the position along each axis and that axis's length, starting with the last axis.
fn last_axis_first(mut index: usize, shape: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    shape.iter().rev().map(move |&side| {
        let place = index % side;
        index /= side;
        (place, side)
    })
}

fn in_fortran_order(index: usize, shape: &[usize]) -> usize {
    last_axis_first(index, shape).fold(0, |position, (place, side)| position * side + place)
}

/// Refuses an absurd header. `npyz` trusts a header's length, nesting and numbers, and would allocate, recurse or overflow on them.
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
