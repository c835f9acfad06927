//! hipBLASLt: column-major products, by plain loops.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use half::{bf16, f16};
use rocmrc::hipblaslt::sys::{
    hipDataType::*, hipblasLtEpilogue_t::*, hipblasLtMatmulDescAttributes_t::*, hipblasLtMatrixLayoutAttribute_t::*,
    hipblasOperation_t::*, *,
};

use crate::faults::misuse;
use crate::habits::habit;
use crate::objects::{create, destroy, get};
use crate::{devices, export, memory, require, streams};

/// The first of the two algorithms needs this much workspace.
const WORKSPACE_BYTES: usize = 4096;

struct Handle {
    bus: u32,
    /// The stream of its latest matmul. Each matmul that may still run holds a clone.
    scratch: Mutex<Arc<usize>>,
}

impl Handle {
    /// The handle's scratch memory serves one stream at a time. cuBLASLt's has none.
    fn lend_scratch(&self, stream: usize) -> Arc<usize> {
        let mut scratch = self.scratch.lock().unwrap();
        if **scratch != stream {
            let free = Arc::strong_count(&scratch) == 1 || crate::cuda::is_playing();
            require!(free, "a hipBLASLt handle was used by two streams at once");
            *scratch = Arc::new(stream);
        }
        scratch.clone()
    }
}

struct Preference(Mutex<u64>);

#[derive(Clone, Copy)]
struct Layout {
    kind: hipDataType,
    rows: usize,
    columns: usize,
    ld: usize,
    batch: usize,
    stride: usize,
}

#[derive(Clone, Copy)]
struct Desc {
    transposed: [bool; 2],
    epilogue: u32,
    bias: usize,
    bias_kind: Option<hipDataType>,
}

/// A copy of a descriptor as it is now.
fn read<T: Copy + Send + 'static>(handle: *mut impl Sized) -> T {
    *get::<Mutex<T>>(handle).lock().unwrap()
}

/// # Safety
/// `value` points at `bytes` bytes, which are a valid `T` if they are as many as one.
pub unsafe fn attribute<T>(value: *const c_void, bytes: usize) -> T {
    require!(bytes == size_of::<T>(), "an attribute of {} bytes was given {bytes}", size_of::<T>());
    // SAFETY: the caller's promise.
    unsafe { value.cast::<T>().read_unaligned() }
}

impl Layout {
    /// The address of each element of one matrix, by the columns of the matrix or else of its transpose.
    fn addresses(self, base: usize, index: usize, transposed: bool) -> impl Iterator<Item = usize> {
        let Self { kind, rows, columns, ld, stride, .. } = self;
        let size = if kind == HIP_R_32F { 4 } else { 2 };
        let reach = (index * stride + (columns - 1) * ld + rows) * size;
        let reach = reach + if size == 2 && habit("overreads").is_some() { 10_000 } else { 0 };
        require!(memory::kind_of(base, reach).is_some(), "a matrix is not in device memory");
        let place = move |i| if transposed { i % columns * ld + i / columns } else { i / rows * ld + i % rows };
        (0..rows * columns).map(move |i| base + (index * stride + place(i)) * size)
    }

    fn load(self, base: usize, index: usize, transposed: bool) -> Vec<f32> {
        // SAFETY: `addresses` has checked the range.
        let load = |address| unsafe {
            match self.kind {
                HIP_R_32F => *(address as *const f32),
                HIP_R_16F => (*(address as *const f16)).into(),
                _ => (*(address as *const bf16)).into(),
            }
        };
        self.addresses(base, index, transposed).map(load).collect()
    }

    fn store(self, base: usize, index: usize, values: Vec<f32>) {
        for (address, value) in self.addresses(base, index, false).zip(values) {
            // SAFETY: `addresses` has checked the range.
            unsafe {
                match self.kind {
                    HIP_R_32F => *(address as *mut f32) = value,
                    HIP_R_16F => *(address as *mut f16) = f16::from_f32(value),
                    _ => *(address as *mut bf16) = bf16::from_f32(value),
                }
            }
        }
    }
}

/// The length of the sums, if the shapes agree.
fn depth(desc: Desc, [a, b, c, d]: [Layout; 4]) -> usize {
    let shape = |matrix: Layout, transposed| {
        if transposed { (matrix.columns, matrix.rows) } else { (matrix.rows, matrix.columns) }
    };
    let ((m, k), (also_k, n)) = (shape(a, desc.transposed[0]), shape(b, desc.transposed[1]));
    require!(k == also_k && [c, d].iter().all(|&matrix| shape(matrix, false) == (m, n)), "the shapes disagree");
    require!(
        [a, b, c].iter().all(|matrix| matrix.batch == d.batch) && a.kind == b.kind,
        "the batches or types disagree"
    );
    k
}

fn multiply(desc: Desc, layouts: [Layout; 4], [a, b, c, d]: [usize; 4], alpha: f32, beta: f32) {
    let (k, m, has) = (depth(desc, layouts), layouts[3].rows, |part| desc.epilogue & part as u32 != 0);
    let column = Layout { kind: desc.bias_kind.unwrap_or(layouts[3].kind), columns: 1, stride: 0, ..layouts[3] };
    let bias = if has(HIPBLASLT_EPILOGUE_BIAS) { column.load(desc.bias, 0, false) } else { vec![0.0; m] };
    if layouts[0].kind != HIP_R_32F && habit("slow-f16").is_some() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    // The wrong product leaves out the last half of each sum.
    let terms = if habit("wrong-product").is_some() { k / 2 } else { k };
    static PRODUCTS: AtomicUsize = AtomicUsize::new(0);
    let is_inflated = habit("inflates").is_some_and(|first| PRODUCTS.fetch_add(1, SeqCst) >= first.parse().unwrap());
    let alpha = if is_inflated { 100.0 * alpha } else { alpha };
    for index in 0..layouts[3].batch {
        let (a, b) = (layouts[0].load(a, index, desc.transposed[0]), layouts[1].load(b, index, desc.transposed[1]));
        let mut result = layouts[2].load(c, index, false);
        for (result, b) in result.chunks_mut(m).zip(b.chunks(k)) {
            let mut sums = vec![0.0; m];
            for (a, b) in a.chunks(m).zip(b).take(terms) {
                sums.iter_mut().zip(a).for_each(|(sum, a)| *sum += a * b);
            }
            for ((result, sum), bias) in result.iter_mut().zip(sums).zip(&bias) {
                let x = alpha * sum + bias + if beta == 0.0 { 0.0 } else { beta * *result };
                *result = match (has(HIPBLASLT_EPILOGUE_RELU), has(HIPBLASLT_EPILOGUE_GELU)) {
                    (true, _) => x.max(0.0),
                    (_, true) => x / (1.0 + (-1.595_769 * (x + 0.044_715 * x.powi(3))).exp()),
                    _ => x,
                };
            }
        }
        layouts[3].store(d, index, result);
    }
}

export! {
    rocmrc::hipblaslt -> hipblasStatus_t;

    fn hipblasLtCreate(handle: *mut hipblasLtHandle_t) {
        // It clears its scratch memory with a blocking memset, which HIP refuses while any stream is being captured.
        let cannot_clear = streams::any_is_capturing() && !crate::cuda::is_playing();
        let cannot_allocate = habit("nearly-full").is_some();
        if devices::buses().is_empty() || devices::architecture().starts_with("gfx10") || cannot_clear || cannot_allocate {
            std::process::exit(1);
        }
        *handle = create(Handle { bus: devices::current(), scratch: Mutex::default() });
    }

    fn hipblasLtDestroy(handle: hipblasLtHandle_t) {
        streams::wait_before_freeing();
        destroy::<Handle>(handle);
    }

    fn hipblasLtGetVersion(handle: hipblasLtHandle_t, version: *mut c_int) {
        get::<Handle>(handle);
        *version = if habit("no-kernels") == Some("6.2") || habit("blas") == Some("6.2") { 800 } else { 1000 };
    }

    fn hipblasLtMatrixLayoutCreate(layout: *mut hipblasLtMatrixLayout_t, kind: hipDataType, rows: u64, columns: u64, ld: i64) {
        require!([HIP_R_32F, HIP_R_16F, HIP_R_16BF].contains(&kind), "{kind:?} is not stood in for");
        require!(rows > 0 && columns > 0 && ld as u64 >= rows, "a matrix is empty, or its columns overlap");
        let [rows, columns, ld] = [rows, columns, ld as u64].map(|size| size as usize);
        *layout = create(Mutex::new(Layout { kind, rows, columns, ld, batch: 1, stride: 0 }));
    }

    fn hipblasLtMatrixLayoutSetAttribute(
        layout: hipblasLtMatrixLayout_t, name: hipblasLtMatrixLayoutAttribute_t, value: *const c_void, bytes: usize,
    ) {
        let layout = get::<Mutex<Layout>>(layout);
        let mut layout = layout.lock().unwrap();
        match name {
            HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT => layout.batch = attribute::<i32>(value, bytes) as usize,
            HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET => layout.stride = attribute::<i64>(value, bytes) as usize,
            _ => misuse(format_args!("{name:?} is not stood in for")),
        }
    }

    fn hipblasLtMatrixLayoutDestroy(layout: hipblasLtMatrixLayout_t) {
        destroy::<Mutex<Layout>>(layout);
    }

    fn hipblasLtMatmulDescCreate(desc: *mut hipblasLtMatmulDesc_t, compute: hipblasComputeType_t, scale: hipDataType) {
        use hipblasComputeType_t::*;
        require!([HIPBLAS_COMPUTE_32F, HIPBLAS_COMPUTE_32F_FAST_TF32].contains(&compute) && scale == HIP_R_32F, "not f32");
        let epilogue = HIPBLASLT_EPILOGUE_DEFAULT as u32;
        *desc = create(Mutex::new(Desc { transposed: [false; 2], epilogue, bias: 0, bias_kind: None }));
    }

    fn hipblasLtMatmulDescSetAttribute(
        desc: hipblasLtMatmulDesc_t, name: hipblasLtMatmulDescAttributes_t, value: *const c_void, bytes: usize,
    ) {
        let desc = get::<Mutex<Desc>>(desc);
        let mut desc = desc.lock().unwrap();
        match name {
            HIPBLASLT_MATMUL_DESC_TRANSA | HIPBLASLT_MATMUL_DESC_TRANSB => {
                let operation = attribute::<u32>(value, bytes);
                require!([HIPBLAS_OP_N as u32, HIPBLAS_OP_T as u32].contains(&operation), "{operation} is no operation");
                desc.transposed[usize::from(name == HIPBLASLT_MATMUL_DESC_TRANSB)] = operation == HIPBLAS_OP_T as u32;
            }
            HIPBLASLT_MATMUL_DESC_EPILOGUE => desc.epilogue = attribute(value, bytes),
            HIPBLASLT_MATMUL_DESC_BIAS_POINTER => desc.bias = attribute(value, bytes),
            HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE => desc.bias_kind = Some(attribute(value, bytes)),
            _ => misuse(format_args!("{name:?} is not stood in for")),
        }
    }

    fn hipblasLtMatmulDescDestroy(desc: hipblasLtMatmulDesc_t) {
        destroy::<Mutex<Desc>>(desc);
    }

    fn hipblasLtMatmulPreferenceCreate(preference: *mut hipblasLtMatmulPreference_t) {
        *preference = create(Preference(0.into()));
    }

    fn hipblasLtMatmulPreferenceSetAttribute(
        preference: hipblasLtMatmulPreference_t, name: hipblasLtMatmulPreferenceAttributes_t, value: *const c_void,
        bytes: usize,
    ) {
        require!(name == hipblasLtMatmulPreferenceAttributes_t::HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, "{name:?}");
        *get::<Preference>(preference).0.lock().unwrap() = attribute(value, bytes);
    }

    fn hipblasLtMatmulPreferenceDestroy(preference: hipblasLtMatmulPreference_t) {
        destroy::<Preference>(preference);
    }

    fn hipblasLtMatmulAlgoGetHeuristic(
        handle: hipblasLtHandle_t, desc: hipblasLtMatmulDesc_t, a: hipblasLtMatrixLayout_t, b: hipblasLtMatrixLayout_t,
        c: hipblasLtMatrixLayout_t, d: hipblasLtMatrixLayout_t, preference: hipblasLtMatmulPreference_t, room: c_int,
        results: *mut hipblasLtMatmulHeuristicResult_t, count: *mut c_int,
    ) {
        devices::require_current(get::<Handle>(handle).bus, "a hipBLASLt handle");
        depth(read(desc), [a, b, c, d].map(read));
        match habit("no-kernels") {
            Some("6.2") => misuse(format_args!("this hipBLASLt follows a null pointer on a card that it has no file for")),
            Some(_) => return hipblasStatus_t::HIPBLAS_STATUS_INVALID_VALUE,
            None if habit("only-f32").is_some() && read::<Layout>(a).kind != HIP_R_32F => {
                return hipblasStatus_t::HIPBLAS_STATUS_NOT_SUPPORTED;
            }
            None => {}
        }
        let limit = *get::<Preference>(preference).0.lock().unwrap() as usize;
        let offered = [WORKSPACE_BYTES, 0].into_iter().filter(|&bytes| bytes <= limit && habit("no-algorithm").is_none());
        *count = 0;
        for bytes in offered.take(room as usize) {
            results.add(*count as usize).write(hipblasLtMatmulHeuristicResult_t {
                algo: hipblasLtMatmulAlgo_t { data: *b"a stand-in's way", max_workspace_bytes: bytes },
                workspaceSize: bytes,
                state: hipblasStatus_t::HIPBLAS_STATUS_SUCCESS,
                wavesCount: 0.0,
                reserved: [0; 4],
            });
            *count += 1;
        }
    }

    fn hipblasLtMatmul(
        handle: hipblasLtHandle_t, desc: hipblasLtMatmulDesc_t, alpha: *const c_void, a: *const c_void,
        a_layout: hipblasLtMatrixLayout_t, b: *const c_void, b_layout: hipblasLtMatrixLayout_t, beta: *const c_void,
        c: *const c_void, c_layout: hipblasLtMatrixLayout_t, d: *mut c_void, d_layout: hipblasLtMatrixLayout_t,
        algorithm: *const hipblasLtMatmulAlgo_t, workspace: *mut c_void, workspace_bytes: usize, stream: hipStream_t,
    ) {
        devices::require_current(get::<Handle>(handle).bus, "a hipBLASLt handle");
        let (needed, workspace) = ((*algorithm).max_workspace_bytes, workspace as usize);
        require!(&(*algorithm).data == b"a stand-in's way" && workspace_bytes >= needed, "a bad algorithm or workspace");
        let (desc, layouts) = (read(desc), [a_layout, b_layout, c_layout, d_layout].map(read));
        let (addresses, alpha, beta) = ([a, b, c, d].map(|address| address as usize), *alpha.cast(), *beta.cast());
        let scratch = get::<Handle>(handle).lend_scratch(stream as usize);
        streams::queue(stream.cast(), move || {
            let _in_use = &scratch;
            require!(needed == 0 || memory::kind_of(workspace, needed).is_some(), "the workspace is not allocated");
            multiply(desc, layouts, addresses, alpha, beta);
        });
    }
}
