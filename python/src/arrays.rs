//! Reading an array's description from a DLPack capsule, or from NumPy's and CUDA's array interfaces.

use std::ffi::c_void;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use vkhip::hip::{Backend, DeviceInfo};
use vkhip::viewer::{Array, Number};

use crate::opened::Device;
use crate::owner::Owner;
use crate::raise;

/// DLPack's `DLTensor`, the first field of the struct that a capsule points to.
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
    /// The strides in elements, or null for packed rows.
    strides: *const i64,
    byte_offset: u64,
}

/// Mirrors the Python package's `Export`.
#[derive(FromPyObject)]
pub struct Export<'py> {
    pub device: Bound<'py, Device>,
    sources: Vec<Source<'py>>,
    pub stream: Option<usize>,
}

#[derive(FromPyObject)]
struct Source<'py> {
    memory: Bound<'py, PyAny>,
    is_pooled: bool,
}

/// Mirrors the Python package's `Described`. Strides are in bytes.
#[derive(FromPyObject)]
struct Described<'py> {
    address: u64,
    kind: String,
    bits: usize,
    shape: Vec<usize>,
    strides: Option<Vec<isize>>,
    is_swapped: bool,
    owner: Bound<'py, PyAny>,
}

impl Export<'_> {
    /// Makes an `Array` of each source. The first array gets the title.
    pub fn arrays(&self, mut title: Option<String>) -> PyResult<Vec<Array<'static>>> {
        let array = |source: &Source| {
            let described = match source.memory.cast::<PyCapsule>() {
                Ok(capsule) => of_capsule(capsule, self.device.get().0.hip().info())?,
                Err(_) => source.memory.extract()?,
            };
            let array = title.take().into_iter().fold(described.into_array()?, Array::title);
            // SAFETY: the package sets `is_pooled` only for frameworks whose allocators it knows.
            Ok(if source.is_pooled { unsafe { array.pooled() } } else { array })
        };
        self.sources.iter().map(array).collect()
    }
}

impl Described<'_> {
    fn into_array(self) -> PyResult<Array<'static>> {
        let Self { address, kind, bits, mut shape, mut strides, is_swapped, owner } = self;
        let is_complex = kind == "complex";
        let number = if is_complex { number("float", bits / 2) } else { number(&kind, bits) };
        let help = "convert it to a float, an integer or bool";
        let number = number.ok_or_else(|| PyTypeError::new_err(format!("cannot show {kind}{bits}\nhelp: {help}")))?;
        if is_complex {
            shape.push(2);
            strides.iter_mut().for_each(|strides| strides.push(number.bytes() as isize));
        }
        // SAFETY: the framework has described this memory, on this device, and the memory lives as long as its owner.
        let array = unsafe { Array::from_raw(address, number, &shape, strides.as_deref(), Owner::new(&owner)) };
        let array = if is_complex { array.and_then(Array::complex) } else { array };
        array.map(|array| if is_swapped { array.byte_swapped() } else { array }).map_err(raise)
    }
}

/// Reads a DLPack capsule. The capsule is left unconsumed, so its own destructor releases the tensor.
fn of_capsule<'py>(capsule: &Bound<'py, PyCapsule>, device: &DeviceInfo) -> PyResult<Described<'py>> {
    // SAFETY: by DLPack, a capsule of this name points at a tensor whose lists have `axes` entries.
    let (tensor, shape, strides) = unsafe {
        let tensor = capsule.pointer_checked(Some(c"dltensor"))?.cast::<Tensor>().as_ref();
        let list =
            |list: *const i64| (!list.is_null()).then(|| std::slice::from_raw_parts(list, tensor.axes.max(0) as usize));
        (tensor, list(tensor.shape).unwrap_or_default(), list(tensor.strides))
    };
    // DLPack's device types: 1 is the host, 3 and 11 are pinned by CUDA and ROCm, 2 is CUDA, 13 is CUDA managed, and 10 is ROCm.
    let is_there = match (tensor.device_type, device.backend) {
        (1 | 3 | 11, Backend::Cpu) => true,
        (2 | 13, Backend::Nvidia) | (10, Backend::Amd) => tensor.device_index == device.index as i32,
        _ => false,
    };
    if !is_there {
        return Err(PyValueError::new_err("the array is not on the device that __dlpack_device__ named"));
    }
    let kinds = ["int", "uint", "float", "pointer", "bfloat", "complex", "bool"];
    let kind = kinds.get(usize::from(tensor.code)).filter(|_| tensor.lanes == 1).unwrap_or(&"a type of ");
    let in_bytes = |&stride: &i64| (stride as isize).wrapping_mul(isize::from(tensor.bits / 8));
    Ok(Described {
        address: if tensor.data.is_null() { 0 } else { tensor.data as u64 + tensor.byte_offset },
        kind: kind.to_string(),
        bits: usize::from(tensor.bits) * usize::from(tensor.lanes),
        shape: shape.iter().map(|&size| size as usize).collect(),
        strides: strides.map(|strides| strides.iter().map(in_bytes).collect()),
        is_swapped: false,
        owner: capsule.clone().into_any(),
    })
}

fn number(kind: &str, bits: usize) -> Option<Number> {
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
    known.into_iter().find(|&(name, number)| (name, 8 * number.bytes()) == (kind, bits)).map(|(_, number)| number)
}
