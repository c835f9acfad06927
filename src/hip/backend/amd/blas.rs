//! hipBLASLt. It looks like cuBLASLt and differs in nearly every number, so the two files share no code.

use std::ptr::null_mut;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Amd, Current, Hip, captures};
use crate::hip::Library;
use crate::hip::backend::{Arguments, Handle, Lease, MAX_CANDIDATES, Plan, made, no_algorithm};
use crate::hip::blas::{Activation, Candidate, DataType, Problem};
use crate::sys::hipblaslt::*;
use crate::sys::{self, Search, Status, Vendor, call};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

fn load(hip: &Hip) -> Result<&'static (Api, std::path::PathBuf)> {
    static LIBRARY: OnceLock<Result<(Api, std::path::PathBuf)>> = OnceLock::new();
    let open = || {
        // ROCm 6 has libhipblaslt.so.0, and ROCm 7 has .1.
        let names = if cfg!(windows) {
            vec!["hipblaslt.dll".into(), "libhipblaslt.dll".into()]
        } else {
            hip.matching_names("libhipblaslt.so", 6)
        };
        let (beside, help) = (
            hip.library.path.as_deref(),
            "install ROCm's hipblaslt package, or use the built-in kernel (`Engine::Builtin`)",
        );
        let found =
            Search { vendor: Vendor::Amd, title: "hipBLASLt", names: &names, beside, help }.open("hipblasLtCreate")?;
        // SAFETY: it is hipBLASLt, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        Ok((api, found.path))
    };
    LIBRARY.get_or_init(open).as_ref().map_err(Error::clone)
}

/// hipBLASLt, on one device.
#[derive(Clone, Copy)]
struct Context {
    api: &'static Api,
    hip: &'static Hip,
    device: i32,
}

impl Context {
    fn current(&self) -> Result<Current> {
        Current::select(&self.hip.api, self.device)
    }

    fn create_handle(&self) -> Result<Handle> {
        let _current = self.current()?;
        // SAFETY: it writes one handle. It would exit the process without a device, and we have just selected one.
        captures::while_none(|| made(|handle| unsafe { call!(self.api, hipblasLtCreate(handle)) })).map(Handle::new)
    }
}

/// A device's hipBLASLt handles. Each holds scratch memory, so each stream that multiplies leases one of its own.
pub(super) struct Session {
    context: Context,
    /// The first, which also makes the plans. That uses no scratch memory.
    planner: Handle,
    spare: Arc<Mutex<Vec<Handle>>>,
    pub library: Library,
}

impl Amd {
    pub(super) fn session(&self) -> Result<Arc<Session>> {
        if let Some(session) = lock(&self.blas).clone() {
            return Ok(session);
        }
        // hipBLASLt has no kernels for RDNA 1 and 2, and some versions abort on finding none.
        if self.architecture.starts_with("gfx10") {
            let cause = format!("hipBLASLt does not serve {}", self.architecture);
            return Err(Error::unsupported(cause, "use the built-in kernel (`Engine::Builtin`)"));
        }
        let (api, path) = load(self.hip)?;
        let context = Context { api, hip: self.hip, device: self.index };
        let planner = context.create_handle()?;
        // SAFETY: the handle is live, and it writes one int.
        let number = made(|version| unsafe { call!(api, hipblasLtGetVersion(planner.get(), version)) }).ok();
        let version = number.map(|number| format!("{}.{}", number / 100_000, number / 100 % 1000));
        let library = Library { name: "hipBLASLt", version, path: Some(path.clone()) };

        // If another thread got here first, this handle is a spare one of its session.
        let mut blas = lock(&self.blas);
        let session =
            blas.get_or_insert_with(|| Arc::new(Session { context, planner, spare: Arc::default(), library }));
        lock(&session.spare).push(planner);
        Ok(session.clone())
    }
}

impl Session {
    pub fn lease(&self) -> Result<Lease> {
        let spare = lock(&self.spare).pop();
        let handle = spare.map_or_else(|| self.context.create_handle(), Ok)?;
        Ok(Lease { handle, spare: self.spare.clone() })
    }

    /// # Safety
    /// It is not used again, and every lease has ended.
    pub unsafe fn close(&self) -> Result<()> {
        // SAFETY: the caller's promise.
        let destroy = |handle: Handle| unsafe { call!(self.context.api, hipblasLtDestroy(handle.get())) };
        let results: Vec<_> = lock(&self.spare).drain(..).map(destroy).collect();
        results.into_iter().collect()
    }
}

pub(super) struct LtPlan {
    context: Context,
    /// Locked from setting the bias pointer until the matmul is queued.
    desc: Mutex<Handle>,
    /// hipBLASLt's A, B and C, which are our B, A and C.
    layouts: [Handle; 3],
    algorithms: Vec<hipblasLtMatmulAlgo_t>,
    candidates: Vec<Candidate>,
}

fn data_type(data_type: DataType) -> hipDataType {
    match data_type {
        DataType::F32 => HIP_R_32F,
        DataType::F16 => HIP_R_16F,
        DataType::Bf16 => HIP_R_16BF,
    }
}

impl Session {
    pub fn plan(&self, problem: &Problem) -> Result<LtPlan> {
        let (api, handle, _current) = (self.context.api, self.planner, self.context.current()?);
        let none = Handle::new(null_mut::<()>());
        // Made empty and filled in, so that its `Drop` cleans up after a failure half way.
        let mut plan = LtPlan {
            context: self.context,
            desc: Mutex::new(none),
            layouts: [none; 3],
            algorithms: vec![],
            candidates: vec![],
        };
        let matrices = problem.column_major();
        let compute = if problem.tf32 { HIPBLAS_COMPUTE_32F_FAST_TF32 } else { HIPBLAS_COMPUTE_32F };
        let operation = |index: usize| if matrices[index].transposed { HIPBLAS_OP_T } else { HIPBLAS_OP_N };
        let epilogue = match (problem.activation, problem.bias.is_some()) {
            (Activation::None, false) => HIPBLASLT_EPILOGUE_DEFAULT,
            (Activation::None, true) => HIPBLASLT_EPILOGUE_BIAS,
            (Activation::Relu, false) => HIPBLASLT_EPILOGUE_RELU,
            (Activation::Relu, true) => HIPBLASLT_EPILOGUE_RELU_BIAS,
            (Activation::Gelu, false) => HIPBLASLT_EPILOGUE_GELU,
            (Activation::Gelu, true) => HIPBLASLT_EPILOGUE_GELU_BIAS,
        };
        let attributes = [
            Some((HIPBLASLT_MATMUL_DESC_TRANSA, operation(0))),
            Some((HIPBLASLT_MATMUL_DESC_TRANSB, operation(1))),
            Some((HIPBLASLT_MATMUL_DESC_EPILOGUE, epilogue)),
            problem.bias.map(|bias| (HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, data_type(bias))),
        ];
        let mut results = [hipblasLtMatmulHeuristicResult_t::default(); MAX_CANDIDATES];

        // SAFETY: each descriptor is used after it is made, each attribute has the size that the header gives it, and
        // `results` has room for the count asked for.
        let count = unsafe {
            let desc = made(|desc| call!(api, hipblasLtMatmulDescCreate(desc, compute, HIP_R_32F)))?;
            *lock(&plan.desc) = Handle::new(desc);
            for (attribute, value) in attributes.into_iter().flatten() {
                call!(api, hipblasLtMatmulDescSetAttribute(desc, attribute, (&raw const value).cast(), 4))?;
            }
            for (matrix, slot) in matrices.iter().zip(&mut plan.layouts) {
                let (kind, rows, columns) = (data_type(matrix.data_type), matrix.rows as u64, matrix.columns as u64);
                let layout = made(|layout| {
                    call!(api, hipblasLtMatrixLayoutCreate(layout, kind, rows, columns, matrix.ld as i64))
                })?;
                *slot = Handle::new(layout);
                let (batch, stride_in_elements) = (problem.batch as i32, matrix.batch_stride as i64);
                let set = |attribute, value, bytes| {
                    call!(api, hipblasLtMatrixLayoutSetAttribute(layout, attribute, value, bytes))
                };
                set(HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, (&raw const batch).cast(), 4)?;
                set(HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, (&raw const stride_in_elements).cast(), 8)?;
            }
            let wishes = made(|wishes| call!(api, hipblasLtMatmulPreferenceCreate(wishes)))?;
            let (attribute, limit) = (HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, problem.workspace_limit as u64);
            let [a, b, c] = plan.layouts.map(Handle::get);
            let count = made(|count| {
                call!(api, hipblasLtMatmulPreferenceSetAttribute(wishes, attribute, (&raw const limit).cast(), 8))?;
                let (most, results) = (MAX_CANDIDATES as i32, results.as_mut_ptr());
                call!(
                    api,
                    hipblasLtMatmulAlgoGetHeuristic(handle.get(), desc, a, b, c, c, wishes, most, results, count)
                )
            });
            call!(api, hipblasLtMatmulPreferenceDestroy(wishes)).and(count)?
        };
        for result in results.iter().take(count as usize).filter(|result| result.state == HIPBLAS_STATUS_SUCCESS) {
            plan.algorithms.push(result.algo);
            // hipBLASLt has a field for the waves, and may leave it unset.
            let waves = Some(result.wavesCount).filter(|&waves| waves > 0.0);
            plan.candidates.push(Candidate { workspace_bytes: result.workspaceSize, waves });
        }
        if plan.candidates.is_empty() { Err(no_algorithm("hipBLASLt")) } else { Ok(plan) }
    }
}

impl Plan for LtPlan {
    fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    unsafe fn run(&self, stream: Handle, candidate: usize, arguments: Arguments) -> Result<()> {
        let (api, _current) = (self.context.api, self.context.current()?);
        let Arguments { alpha, a, b, beta, c, bias, workspace, library } = arguments;
        let handle = library.ok_or_else(|| Error::invalid("the stream has no hipBLASLt handle", "report this"))?;
        let [first, second, output] = self.layouts.map(Handle::get);
        let desc = lock(&self.desc);
        // SAFETY: the caller's operands fit the layouts. The factors and the bias pointer are read before it returns.
        unsafe {
            if bias != 0 {
                let attribute = HIPBLASLT_MATMUL_DESC_BIAS_POINTER;
                call!(api, hipblasLtMatmulDescSetAttribute(desc.get(), attribute, (&raw const bias).cast(), 8))?;
            }
            call!(
                api,
                hipblasLtMatmul(
                    handle.get(),
                    desc.get(),
                    (&raw const alpha).cast(),
                    b as _,
                    first,
                    a as _,
                    second,
                    (&raw const beta).cast(),
                    c as _,
                    output,
                    c as _,
                    output,
                    &self.algorithms[candidate],
                    workspace as _,
                    self.candidates[candidate].workspace_bytes,
                    stream.get(),
                )
            )
        }
    }
}

impl Drop for LtPlan {
    fn drop(&mut self) {
        let (api, desc) = (self.context.api, lock(&self.desc).get::<hipblasLtMatmulDescOpaque_t>());
        let report = |result: Result<()>| result.unwrap_or_else(|error| error.log_in_drop("a matmul plan"));
        // SAFETY: descriptors live on the host, and queued matmuls no longer need them. Null ones were never made.
        unsafe {
            for layout in self.layouts.map(Handle::get::<hipblasLtMatrixLayoutOpaque_t>) {
                if !layout.is_null() {
                    report(call!(api, hipblasLtMatrixLayoutDestroy(layout)));
                }
            }
            if !desc.is_null() {
                report(call!(api, hipblasLtMatmulDescDestroy(desc)));
            }
        }
    }
}

impl Status for Api {
    fn check(&self, call: &'static str, code: u32) -> Result<()> {
        // hipBLASLt has no function that names its codes.
        let (kind, name) = match code {
            HIPBLAS_STATUS_SUCCESS => return Ok(()),
            HIPBLAS_STATUS_NOT_INITIALIZED => (ErrorKind::Call, "HIPBLAS_STATUS_NOT_INITIALIZED"),
            HIPBLAS_STATUS_ALLOC_FAILED => (ErrorKind::OutOfMemory, "HIPBLAS_STATUS_ALLOC_FAILED"),
            HIPBLAS_STATUS_INVALID_VALUE => (ErrorKind::Call, "HIPBLAS_STATUS_INVALID_VALUE"),
            HIPBLAS_STATUS_MAPPING_ERROR => (ErrorKind::Call, "HIPBLAS_STATUS_MAPPING_ERROR"),
            HIPBLAS_STATUS_EXECUTION_FAILED => (ErrorKind::Call, "HIPBLAS_STATUS_EXECUTION_FAILED"),
            HIPBLAS_STATUS_INTERNAL_ERROR => (ErrorKind::Call, "HIPBLAS_STATUS_INTERNAL_ERROR"),
            HIPBLAS_STATUS_NOT_SUPPORTED => (ErrorKind::Unsupported, "HIPBLAS_STATUS_NOT_SUPPORTED"),
            HIPBLAS_STATUS_ARCH_MISMATCH => (ErrorKind::Unsupported, "HIPBLAS_STATUS_ARCH_MISMATCH"),
            HIPBLAS_STATUS_HANDLE_IS_NULLPTR => (ErrorKind::Call, "HIPBLAS_STATUS_HANDLE_IS_NULLPTR"),
            HIPBLAS_STATUS_INVALID_ENUM => (ErrorKind::Call, "HIPBLAS_STATUS_INVALID_ENUM"),
            HIPBLAS_STATUS_UNKNOWN => (ErrorKind::Call, "HIPBLAS_STATUS_UNKNOWN"),
            _ => (ErrorKind::Call, "an unknown code"),
        };
        Err(Error::call(kind, call, name, code))
    }
}
