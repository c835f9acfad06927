//! cuBLASLt. Nearly every number differs from hipBLASLt's, so each is translated by name.

use std::ffi::{c_char, c_int, c_void};

use cudarc::cublas::sys::cublasOperation_t;
use cudarc::cublaslt::sys::{
    cublasLtEpilogue_t::*, cublasLtMatmulDescAttributes_t::*, cublasLtMatmulPreferenceAttributes_t::*,
    cublasLtMatrixLayoutAttribute_t::*, *,
};
use rocmrc::hipblaslt::sys::{
    self as hip, hipblasLtEpilogue_t::*, hipblasLtMatmulDescAttributes_t::*, hipblasLtMatrixLayoutAttribute_t::*,
};

use super::require_context;
use crate::blas::*;
use crate::faults::misuse;
use crate::{devices, export, require};

fn code(twins: hip::hipblasStatus_t) -> cublasStatus_t {
    match twins {
        hip::hipblasStatus_t::HIPBLAS_STATUS_SUCCESS => cublasStatus_t::CUBLAS_STATUS_SUCCESS,
        _ => cublasStatus_t::CUBLAS_STATUS_INTERNAL_ERROR,
    }
}

/// HIP's number for a value of an attribute.
fn translated(name: cublasLtMatmulDescAttributes_t, value: u32) -> u32 {
    let pairs = match name {
        CUBLASLT_MATMUL_DESC_TRANSA | CUBLASLT_MATMUL_DESC_TRANSB => vec![
            (cublasOperation_t::CUBLAS_OP_N as u32, hip::hipblasOperation_t::HIPBLAS_OP_N as u32),
            (cublasOperation_t::CUBLAS_OP_T as u32, hip::hipblasOperation_t::HIPBLAS_OP_T as u32),
        ],
        CUBLASLT_MATMUL_DESC_EPILOGUE => vec![
            (CUBLASLT_EPILOGUE_DEFAULT as u32, HIPBLASLT_EPILOGUE_DEFAULT as u32),
            (CUBLASLT_EPILOGUE_BIAS as u32, HIPBLASLT_EPILOGUE_BIAS as u32),
            (CUBLASLT_EPILOGUE_RELU as u32, HIPBLASLT_EPILOGUE_RELU as u32),
            (CUBLASLT_EPILOGUE_RELU_BIAS as u32, HIPBLASLT_EPILOGUE_RELU_BIAS as u32),
            (CUBLASLT_EPILOGUE_GELU as u32, HIPBLASLT_EPILOGUE_GELU as u32),
            (CUBLASLT_EPILOGUE_GELU_BIAS as u32, HIPBLASLT_EPILOGUE_GELU_BIAS as u32),
        ],
        _ => TYPES.iter().map(|&(cuda, hip)| (cuda as u32, hip as u32)).collect(),
    };
    let found = pairs.into_iter().find(|pair| pair.0 == value);
    found.unwrap_or_else(|| misuse(format_args!("{value} is no value of {name:?}"))).1
}

const TYPES: [(cudaDataType, hip::hipDataType); 3] = [
    (cudaDataType::CUDA_R_32F, hip::hipDataType::HIP_R_32F),
    (cudaDataType::CUDA_R_16F, hip::hipDataType::HIP_R_16F),
    (cudaDataType::CUDA_R_16BF, hip::hipDataType::HIP_R_16BF),
];

fn data_type(kind: cudaDataType) -> hip::hipDataType {
    TYPES.iter().find(|pair| pair.0 == kind).unwrap_or_else(|| misuse(format_args!("{kind:?} is not stood in for"))).1
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetStatusName(code: cublasStatus_t) -> *const c_char {
    devices::name_of(code)
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetVersion() -> usize {
    130_100
}

export! {
    cudarc::cublaslt -> cublasStatus_t;

    fn cublasLtCreate(to: *mut cublasLtHandle_t) {
        require_context();
        return code(hipblasLtCreate(to.cast()));
    }

    fn cublasLtDestroy(handle: cublasLtHandle_t) {
        require_context();
        return code(hipblasLtDestroy(handle.cast()));
    }

    fn cublasLtMatrixLayoutCreate(to: *mut cublasLtMatrixLayout_t, kind: cudaDataType, rows: u64, columns: u64, ld: i64) {
        return code(hipblasLtMatrixLayoutCreate(to.cast(), data_type(kind), rows, columns, ld));
    }

    fn cublasLtMatrixLayoutSetAttribute(
        layout: cublasLtMatrixLayout_t, name: cublasLtMatrixLayoutAttribute_t, value: *const c_void, bytes: usize,
    ) {
        let name = match name {
            CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT => HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
            CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET => HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
            _ => misuse(format_args!("{name:?} is not stood in for")),
        };
        return code(hipblasLtMatrixLayoutSetAttribute(layout.cast(), name, value, bytes));
    }

    fn cublasLtMatrixLayoutDestroy(layout: cublasLtMatrixLayout_t) {
        return code(hipblasLtMatrixLayoutDestroy(layout.cast()));
    }

    fn cublasLtMatmulDescCreate(to: *mut cublasLtMatmulDesc_t, compute: cublasComputeType_t, scale: cudaDataType) {
        use cublasComputeType_t::*;
        require!([CUBLAS_COMPUTE_32F, CUBLAS_COMPUTE_32F_FAST_TF32].contains(&compute), "not f32");
        return code(hipblasLtMatmulDescCreate(to.cast(), hip::hipblasComputeType_t::HIPBLAS_COMPUTE_32F, data_type(scale)));
    }

    fn cublasLtMatmulDescSetAttribute(
        desc: cublasLtMatmulDesc_t, name: cublasLtMatmulDescAttributes_t, value: *const c_void, bytes: usize,
    ) {
        let twin = match name {
            CUBLASLT_MATMUL_DESC_TRANSA => HIPBLASLT_MATMUL_DESC_TRANSA,
            CUBLASLT_MATMUL_DESC_TRANSB => HIPBLASLT_MATMUL_DESC_TRANSB,
            CUBLASLT_MATMUL_DESC_EPILOGUE => HIPBLASLT_MATMUL_DESC_EPILOGUE,
            CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE => HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE,
            CUBLASLT_MATMUL_DESC_BIAS_POINTER => {
                return code(hipblasLtMatmulDescSetAttribute(desc.cast(), HIPBLASLT_MATMUL_DESC_BIAS_POINTER, value, bytes));
            }
            _ => misuse(format_args!("{name:?} is not stood in for")),
        };
        let value = translated(name, attribute(value, bytes));
        return code(hipblasLtMatmulDescSetAttribute(desc.cast(), twin, (&raw const value).cast(), 4));
    }

    fn cublasLtMatmulDescDestroy(desc: cublasLtMatmulDesc_t) {
        return code(hipblasLtMatmulDescDestroy(desc.cast()));
    }

    fn cublasLtMatmulPreferenceCreate(to: *mut cublasLtMatmulPreference_t) {
        return code(hipblasLtMatmulPreferenceCreate(to.cast()));
    }

    fn cublasLtMatmulPreferenceSetAttribute(
        preference: cublasLtMatmulPreference_t, name: cublasLtMatmulPreferenceAttributes_t, value: *const c_void, bytes: usize,
    ) {
        if name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES {
            let twin = hip::hipblasLtMatmulPreferenceAttributes_t::HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES;
            return code(hipblasLtMatmulPreferenceSetAttribute(preference.cast(), twin, value, bytes));
        }
        require!(format!("{name:?}").contains("MIN_ALIGNMENT"), "{name:?} is not stood in for");
        require!(attribute::<u32>(value, bytes).is_power_of_two(), "an alignment is a power of two");
    }

    fn cublasLtMatmulPreferenceDestroy(preference: cublasLtMatmulPreference_t) {
        return code(hipblasLtMatmulPreferenceDestroy(preference.cast()));
    }

    fn cublasLtMatmulAlgoGetHeuristic(
        handle: cublasLtHandle_t, desc: cublasLtMatmulDesc_t, a: cublasLtMatrixLayout_t, b: cublasLtMatrixLayout_t,
        c: cublasLtMatrixLayout_t, d: cublasLtMatrixLayout_t, preference: cublasLtMatmulPreference_t, room: c_int,
        results: *mut cublasLtMatmulHeuristicResult_t, count: *mut c_int,
    ) {
        require_context();
        let mut twins = vec![std::mem::zeroed(); room as usize];
        let result = hipblasLtMatmulAlgoGetHeuristic(
            handle.cast(), desc.cast(), a.cast(), b.cast(), c.cast(), d.cast(), preference.cast(), room, twins.as_mut_ptr(), count,
        );
        for (index, twin) in twins.iter().take(*count as usize).enumerate() {
            let mut found = cublasLtMatmulHeuristicResult_t { workspaceSize: twin.workspaceSize, wavesCount: 1.0, ..std::mem::zeroed() };
            // hipBLASLt's algorithm fits inside cuBLASLt's.
            (&raw mut found.algo).cast::<hip::hipblasLtMatmulAlgo_t>().write(twin.algo);
            results.add(index).write(found);
        }
        return code(result);
    }

    fn cublasLtMatmul(
        handle: cublasLtHandle_t, desc: cublasLtMatmulDesc_t, alpha: *const c_void, a: *const c_void,
        a_layout: cublasLtMatrixLayout_t, b: *const c_void, b_layout: cublasLtMatrixLayout_t, beta: *const c_void,
        c: *const c_void, c_layout: cublasLtMatrixLayout_t, d: *mut c_void, d_layout: cublasLtMatrixLayout_t,
        algorithm: *const cublasLtMatmulAlgo_t, workspace: *mut c_void, workspace_bytes: usize, stream: cudaStream_t,
    ) {
        require_context();
        return code(hipblasLtMatmul(
            handle.cast(), desc.cast(), alpha, a, a_layout.cast(), b, b_layout.cast(), beta, c, c_layout.cast(), d,
            d_layout.cast(), algorithm.cast(), workspace, workspace_bytes, stream.cast(),
        ));
    }
}
