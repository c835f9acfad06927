//! Matmul plans on cuBLASLt. Its API resembles hipBLASLt's but nearly every constant differs, so the two files share no code.

use std::ptr::null_mut;
use std::sync::{Mutex, OnceLock};

use super::{Context, ForEachToolkit, INSTALL_TOOLKIT, Nvidia, Toolkits};
use crate::hip::Library;
use crate::hip::backend::{Arguments, Handle, MAX_CANDIDATES, Plan, matmul_error, no_algorithm, out_param};
use crate::hip::blas::{Activation, Candidate, DataType, Problem};
use crate::sys::cublaslt::*;
use crate::sys::{self, Role, Search, Status, Vendor, call, call_unchecked};
use crate::util::lock;
use crate::{Error, ErrorKind, Result};

fn load(toolkits: Toolkits) -> Result<&'static (Api, Library)> {
    static LIBRARIES: ForEachToolkit<(Api, Library)> = [const { OnceLock::new() }; 2];
    let open = || {
        let name =
            |major| if cfg!(windows) { format!("cublasLt64_{major}.dll") } else { format!("libcublasLt.so.{major}") };
        let names = toolkits.names(name);
        let search = Search {
            vendor: Vendor::Nvidia,
            title: "cuBLASLt",
            names: &names,
            role: Role::Independent,
            help: INSTALL_TOOLKIT,
        };
        let found = search.open("cublasLtCreate")?;
        // SAFETY: it is cuBLASLt, so its symbols have the types that its header gave the bindings.
        let api = unsafe { Api::from_library(found.library) }.map_err(|_| sys::missing_symbol("symbol table"))?;
        // SAFETY: the call takes no arguments.
        let number = unsafe { call_unchecked!(api, cublasLtGetVersion()) }.ok();
        let version = number.map(|number| format!("{}.{}", number / 10_000, number / 100 % 100));
        Ok((api, Library { name: "cuBLASLt", version, path: Some(found.path) }))
    };
    toolkits.load(&LIBRARIES, open)
}

/// A device's cuBLASLt handle. It holds no scratch memory, so every stream can use it.
#[derive(Clone, Copy)]
pub(super) struct Session {
    api: &'static Api,
    context: Context,
    handle: Handle,
    pub library: &'static Library,
}

impl Nvidia {
    /// Opens cuBLASLt on first use. A failure is not cached, since it may have been a temporary lack of memory.
    pub(super) fn session(&self) -> Result<Session> {
        let mut session = lock(&self.blas);
        if let Some(open) = *session {
            return Ok(open);
        }
        let (api, library) = load(self.toolkits())?;
        let _current = self.current()?;
        // SAFETY: it writes one handle, for the context that is now current.
        let handle = out_param(|handle| unsafe { call!(api, cublasLtCreate(handle)) })?;
        Ok(*session.insert(Session { api, context: self.context, handle: Handle::new(handle), library }))
    }
}

impl Session {
    /// # Safety
    /// The session is not used again.
    pub unsafe fn close(&self) -> Result<()> {
        let _current = self.context.current()?;
        // SAFETY: the caller's promise.
        unsafe { call!(self.api, cublasLtDestroy(self.handle.get())) }
    }
}

pub(super) struct LtPlan {
    api: &'static Api,
    context: Context,
    handle: Handle,
    /// The matmul descriptor, locked from setting the bias pointer until the matmul is queued.
    desc: Mutex<Handle>,
    /// cuBLASLt's A, B and C, which are our B, A and C.
    layouts: [Handle; 3],
    algorithms: Vec<cublasLtMatmulAlgo_t>,
    candidates: Vec<Candidate>,
}

fn data_type(data_type: DataType) -> cudaDataType {
    match data_type {
        DataType::F32 => CUDA_R_32F,
        DataType::F16 => CUDA_R_16F,
        DataType::Bf16 => CUDA_R_16BF,
    }
}

impl Session {
    pub fn plan(&self, problem: &Problem) -> Result<LtPlan> {
        let Self { api, context, handle, .. } = *self;
        // cuBLASLt would report a bias of another type only as an invalid value.
        if problem.bias.is_some_and(|bias| bias != problem.c.data_type) {
            let cause = "cuBLASLt takes only a bias of the result's type";
            return Err(Error::hinting(
                crate::ErrorKind::Unsupported,
                cause,
                "give it one, or ",
                crate::Hint::UseBuiltinMatmul,
            ));
        }
        let _current = context.current()?;
        let none = Handle::new(null_mut::<()>());
        // The plan starts empty and is filled in, so that its `Drop` cleans up after a failure half way.
        let mut plan = LtPlan {
            api,
            context,
            handle,
            desc: Mutex::new(none),
            layouts: [none; 3],
            algorithms: vec![],
            candidates: vec![],
        };
        let matrices = problem.column_major();
        let compute = if problem.tf32 { CUBLAS_COMPUTE_32F_FAST_TF32 } else { CUBLAS_COMPUTE_32F };
        let operation = |index: usize| if matrices[index].transposed { CUBLAS_OP_T } else { CUBLAS_OP_N };
        let epilogue = match (problem.activation, problem.bias.is_some()) {
            (Activation::None, false) => CUBLASLT_EPILOGUE_DEFAULT,
            (Activation::None, true) => CUBLASLT_EPILOGUE_BIAS,
            (Activation::Relu, false) => CUBLASLT_EPILOGUE_RELU,
            (Activation::Relu, true) => CUBLASLT_EPILOGUE_RELU_BIAS,
            (Activation::Gelu, false) => CUBLASLT_EPILOGUE_GELU,
            (Activation::Gelu, true) => CUBLASLT_EPILOGUE_GELU_BIAS,
        };
        let attributes = [
            Some((CUBLASLT_MATMUL_DESC_TRANSA, operation(0))),
            Some((CUBLASLT_MATMUL_DESC_TRANSB, operation(1))),
            Some((CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)),
            problem.bias.map(|bias| (CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, data_type(bias))),
        ];
        // Unless told otherwise, the heuristic assumes that every matrix is aligned to 256 bytes.
        let alignments = [
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, matrices[0].alignment as u32),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, matrices[1].alignment as u32),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, matrices[2].alignment as u32),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, matrices[2].alignment as u32),
        ];
        let mut results = [cublasLtMatmulHeuristicResult_t::default(); MAX_CANDIDATES];

        // SAFETY: each descriptor is used after it is made, each attribute has the size that the header gives it, and
        // `results` has room for the count asked for.
        let count = unsafe {
            let desc = out_param(|desc| call!(api, cublasLtMatmulDescCreate(desc, compute, CUDA_R_32F)))?;
            *lock(&plan.desc) = Handle::new(desc);
            for (attribute, value) in attributes.into_iter().flatten() {
                call!(api, cublasLtMatmulDescSetAttribute(desc, attribute, (&raw const value).cast(), 4))?;
            }
            if let Some(bias) = problem.bias_matrix() {
                // The heuristic takes the bias's alignment from this pointer, and does not dereference it.
                let attribute = CUBLASLT_MATMUL_DESC_BIAS_POINTER;
                let pointer = bias.alignment as u64;
                call!(api, cublasLtMatmulDescSetAttribute(desc, attribute, (&raw const pointer).cast(), 8))?;
            }
            for (matrix, slot) in matrices.iter().zip(&mut plan.layouts) {
                let kind = data_type(matrix.data_type);
                let rows = matrix.rows as u64;
                let columns = matrix.columns as u64;
                let layout = out_param(|layout| {
                    call!(api, cublasLtMatrixLayoutCreate(layout, kind, rows, columns, matrix.ld as i64))
                })?;
                *slot = Handle::new(layout);
                let batch = problem.batch as i32;
                let stride_in_elements = matrix.batch_stride as i64;
                let set = |attribute, value, bytes| {
                    call!(api, cublasLtMatrixLayoutSetAttribute(layout, attribute, value, bytes))
                };
                set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, (&raw const batch).cast(), 4)?;
                set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, (&raw const stride_in_elements).cast(), 8)?;
            }
            let wishes = out_param(|wishes| call!(api, cublasLtMatmulPreferenceCreate(wishes)))?;
            let wish = |attribute, value, bytes| {
                call!(api, cublasLtMatmulPreferenceSetAttribute(wishes, attribute, value, bytes))
            };
            let [a, b, c] = plan.layouts.map(Handle::get);
            let limit = problem.workspace_limit as u64;
            let count = out_param(|count| {
                wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, (&raw const limit).cast(), 8)?;
                for (attribute, alignment) in alignments {
                    wish(attribute, (&raw const alignment).cast(), 4)?;
                }
                let (most, results) = (MAX_CANDIDATES as i32, results.as_mut_ptr());
                call!(api, cublasLtMatmulAlgoGetHeuristic(handle.get(), desc, a, b, c, c, wishes, most, results, count))
            });
            call!(api, cublasLtMatmulPreferenceDestroy(wishes)).and(count)?
        };
        for result in results.iter().take(count as usize).filter(|result| result.state == CUBLAS_STATUS_SUCCESS) {
            plan.algorithms.push(result.algo);
            plan.candidates.push(Candidate { workspace_bytes: result.workspaceSize, waves: Some(result.wavesCount) });
        }
        if plan.candidates.is_empty() { Err(no_algorithm("cuBLASLt")) } else { Ok(plan) }
    }
}

impl Plan for LtPlan {
    fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    unsafe fn run(&self, stream: Handle, candidate: usize, arguments: Arguments) -> Result<()> {
        let _current = self.context.current()?;
        let Arguments { alpha, a, b, beta, c, bias, workspace, .. } = arguments;
        let [first, second, output] = self.layouts.map(Handle::get);
        let desc = lock(&self.desc);
        // SAFETY: the caller's operands fit the layouts. alpha, beta and the bias pointer are read before the call returns.
        unsafe {
            if bias != 0 {
                let attribute = CUBLASLT_MATMUL_DESC_BIAS_POINTER;
                call!(self.api, cublasLtMatmulDescSetAttribute(desc.get(), attribute, (&raw const bias).cast(), 8))?;
            }
            call!(
                self.api,
                cublasLtMatmul(
                    self.handle.get(),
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
        let desc = lock(&self.desc).get::<cublasLtMatmulDescOpaque_t>();
        let report = |result: Result<()>| result.unwrap_or_else(|error| error.log_in_drop("a matmul plan"));
        // SAFETY: descriptors live on the host, and queued matmuls no longer need them. Null ones were never made.
        unsafe {
            for layout in self.layouts.map(Handle::get::<cublasLtMatrixLayoutOpaque_t>) {
                if !layout.is_null() {
                    report(call!(self.api, cublasLtMatrixLayoutDestroy(layout)));
                }
            }
            if !desc.is_null() {
                report(call!(self.api, cublasLtMatmulDescDestroy(desc)));
            }
        }
    }
}

impl Status for Api {
    fn check(&self, call: &'static str, code: u32) -> Result<()> {
        let kind = match code {
            CUBLAS_STATUS_SUCCESS => return Ok(()),
            CUBLAS_STATUS_ALLOC_FAILED => ErrorKind::OutOfMemory,
            CUBLAS_STATUS_NOT_SUPPORTED | CUBLAS_STATUS_ARCH_MISMATCH => ErrorKind::Unsupported,
            _ => ErrorKind::Call,
        };
        // SAFETY: it takes any code, and returns a static string.
        let name = unsafe { sys::code_name(call_unchecked!(self, cublasLtGetStatusName(code))) };
        Err(matmul_error("cuBLASLt", Error::call(kind, call, name, code)))
    }
}
