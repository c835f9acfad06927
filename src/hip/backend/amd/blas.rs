//! Matmul plans on hipBLASLt. Its API resembles cuBLASLt's but nearly every constant differs, so the two files share no code.

use std::ptr::null_mut;
use std::sync::Mutex;

use super::session::{Context, Session};
use crate::hip::backend::{Arguments, Handle, MAX_CANDIDATES, Plan, matmul_error, no_algorithm, out_param};
use crate::hip::blas::{Activation, Candidate, DataType, Problem};
use crate::sys::hipblaslt::*;
use crate::sys::{Status, call};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

pub(super) struct LtPlan {
    context: Context,
    /// The matmul descriptor, locked from setting the bias pointer until the matmul is queued.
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
        let api = self.context.api;
        let handle = self.planner;
        let _current = self.context.current()?;
        let none = Handle::new(null_mut::<()>());
        // The plan starts empty and is filled in, so that its `Drop` cleans up after a failure half way.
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
            let desc = out_param(|desc| call!(api, hipblasLtMatmulDescCreate(desc, compute, HIP_R_32F)))?;
            *lock(&plan.desc) = Handle::new(desc);
            for (attribute, value) in attributes.into_iter().flatten() {
                call!(api, hipblasLtMatmulDescSetAttribute(desc, attribute, (&raw const value).cast(), 4))?;
            }
            for (matrix, slot) in matrices.iter().zip(&mut plan.layouts) {
                let kind = data_type(matrix.data_type);
                let rows = matrix.rows as u64;
                let columns = matrix.columns as u64;
                let layout = out_param(|layout| {
                    call!(api, hipblasLtMatrixLayoutCreate(layout, kind, rows, columns, matrix.ld as i64))
                })?;
                *slot = Handle::new(layout);
                let batch = problem.batch as i32;
                let stride_in_elements = matrix.batch_stride as i64;
                let set = |attribute, value, bytes| {
                    call!(api, hipblasLtMatrixLayoutSetAttribute(layout, attribute, value, bytes))
                };
                set(HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, (&raw const batch).cast(), 4)?;
                set(HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, (&raw const stride_in_elements).cast(), 8)?;
            }
            let wishes = out_param(|wishes| call!(api, hipblasLtMatmulPreferenceCreate(wishes)))?;
            let attribute = HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;
            let limit = problem.workspace_limit as u64;
            let [a, b, c] = plan.layouts.map(Handle::get);
            let count = out_param(|count| {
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
            // hipBLASLt may leave `wavesCount` unset.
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
        // SAFETY: the caller's operands fit the layouts. alpha, beta and the bias pointer are read before the call returns.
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
        let api = self.context.api;
        let desc = lock(&self.desc).get::<hipblasLtMatmulDescOpaque_t>();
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
        Err(matmul_error("hipBLASLt", Error::call(kind, call, name, code)))
    }
}
