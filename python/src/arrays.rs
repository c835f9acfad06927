//! Reading an array's description from a DLPack capsule, or from a `memoryview`.

use std::ffi::c_void;

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use vkhip::hip::{Backend, DeviceInfo};
use vkhip::viewer::{Array, Number};

use crate::device::Device;
use crate::owner::Owner;
use crate::raise;

/// DLPack's `DLTensor`, which starts what a capsule points to.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_index: i32,
    axes: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements, or null for packed rows.
    strides: *const i64,
    byte_offset: u64,
}

/// The package's `Export`.
#[derive(FromPyObject)]
pub struct Export<'py> {
    pub device: Bound<'py, Device>,
    pub source: Bound<'py, PyAny>,
    pub stream: Option<usize>,
    is_pooled: bool,
}

impl Export<'_> {
    pub fn array(&self) -> PyResult<Array<'static>> {
        let device = self.device.get().0.hip().info();
        let array = match self.source.cast::<PyCapsule>() {
            Ok(capsule) => of_capsule(capsule, device)?,
            Err(_) if device.backend == Backend::Cpu => of_buffer(&self.source)?,
            Err(_) => return Err(PyTypeError::new_err("__dlpack__ did not give a capsule")),
        };
        // SAFETY: the package says so only of the frameworks whose memory it knows.
        Ok(if self.is_pooled { unsafe { array.pooled() } } else { array })
    }
}

/// The capsule is kept as it is, so its own destructor lets go of the tensor.
fn of_capsule(capsule: &Bound<PyCapsule>, device: &DeviceInfo) -> PyResult<Array<'static>> {
    // SAFETY: by DLPack, a capsule of this name points at a tensor whose lists have `axes` entries.
    let (tensor, shape, strides) = unsafe {
        let tensor = capsule.pointer_checked(Some(c"dltensor"))?.cast::<Tensor>().as_ref();
        let list =
            |list: *const i64| (!list.is_null()).then(|| std::slice::from_raw_parts(list, tensor.axes.max(0) as usize));
        (tensor, list(tensor.shape).unwrap_or_default(), list(tensor.strides))
    };
    // Memory that is the host's, pinned by either vendor, CUDA's own or managed, and ROCm's.
    let is_there = match (tensor.device_type, device.backend) {
        (1 | 3 | 11, Backend::Cpu) => true,
        (2 | 13, Backend::Nvidia) | (10, Backend::Amd) => tensor.device_index == device.index as i32,
        _ => false,
    };
    if !is_there {
        return Err(PyValueError::new_err("the array is not on the device that __dlpack_device__ named"));
    }
    let kind = ["int", "uint", "float", "pointer", "bfloat", "complex", "bool"]
        .get(usize::from(tensor.code))
        .unwrap_or(&"type of ");
    let number = number(kind, usize::from(tensor.bits) * usize::from(tensor.lanes), tensor.lanes == 1)?;
    let shape: Vec<_> = shape.iter().map(|&size| size as usize).collect();
    let strides = strides.map(|strides| {
        Vec::from_iter(strides.iter().map(|&stride| (stride as isize).wrapping_mul(number.bytes() as isize)))
    });
    // SAFETY: the tensor is on this device, and lives as long as its capsule.
    unsafe {
        Array::from_raw(
            if tensor.data.is_null() { 0 } else { tensor.data as u64 + tensor.byte_offset },
            number,
            &shape,
            strides.as_deref(),
            Owner::new(capsule),
        )
    }
    .map_err(raise)
}

fn of_buffer(view: &Bound<PyAny>) -> PyResult<Array<'static>> {
    let buffer = PyUntypedBuffer::get(view)?;
    let format = buffer.format().to_string_lossy();
    let kind = match format.trim_start_matches(['@', '=', '<', '>', '!']) {
        "b" | "h" | "i" | "l" | "q" | "n" => "int",
        "B" | "H" | "I" | "L" | "Q" | "N" => "uint",
        "e" | "f" | "d" | "g" => "float",
        "?" => "bool",
        "Zf" | "Zd" | "Zg" => "complex",
        other => {
            return Err(PyTypeError::new_err(format!(
                "cannot show elements of the format {other:?}, which are not numbers"
            )));
        }
    };
    let number = number(kind, 8 * buffer.item_size(), buffer.suboffsets().is_none())?;
    // SAFETY: the package gives a memoryview of its own, which keeps the host's memory as it is.
    let array = unsafe {
        Array::from_raw(buffer.buf_ptr() as u64, number, buffer.shape(), Some(buffer.strides()), Owner::new(view))
    };
    let is_swapped =
        if cfg!(target_endian = "little") { format.starts_with(['>', '!']) } else { format.starts_with('<') };
    array.map(|array| if is_swapped { array.byte_swapped() } else { array }).map_err(raise)
}

fn number(kind: &str, bits: usize, is_plain: bool) -> PyResult<Number> {
    use Number::*;
    let known = [
        ("bool", Bool),
        ("uint", U8),
        ("uint", U16),
        ("uint", U32),
        ("uint", U64),
        ("int", I8),
        ("int", I16),
        ("int", I32),
        ("int", I64),
        ("float", F16),
        ("float", F32),
        ("float", F64),
        ("bfloat", Bf16),
    ];
    let found = known.into_iter().find(|&(name, number)| is_plain && (name, 8 * number.bytes()) == (kind, bits));
    let refusal = || {
        PyTypeError::new_err(format!(
            "cannot show {kind}{bits}\nhelp: convert it to a float, an integer or bool; for complex numbers, take abs"
        ))
    };
    found.map(|(_, number)| number).ok_or_else(refusal)
}
