// Written by `scripts/bindings`. Do not edit.
#[cfg(test)]
pub const SYMBOLS: &[&str] = &[
    "hipblasLtCreate",
    "hipblasLtDestroy",
    "hipblasLtGetVersion",
    "hipblasLtMatrixLayoutCreate",
    "hipblasLtMatrixLayoutDestroy",
    "hipblasLtMatrixLayoutSetAttribute",
    "hipblasLtMatmulDescCreate",
    "hipblasLtMatmulDescDestroy",
    "hipblasLtMatmulDescSetAttribute",
    "hipblasLtMatmulPreferenceCreate",
    "hipblasLtMatmulPreferenceDestroy",
    "hipblasLtMatmulPreferenceSetAttribute",
    "hipblasLtMatmulAlgoGetHeuristic",
    "hipblasLtMatmul",
];

pub const HIPBLAS_STATUS_SUCCESS: hipblasStatus_t = 0;
pub const HIPBLAS_STATUS_NOT_INITIALIZED: hipblasStatus_t = 1;
pub const HIPBLAS_STATUS_ALLOC_FAILED: hipblasStatus_t = 2;
pub const HIPBLAS_STATUS_INVALID_VALUE: hipblasStatus_t = 3;
pub const HIPBLAS_STATUS_MAPPING_ERROR: hipblasStatus_t = 4;
pub const HIPBLAS_STATUS_EXECUTION_FAILED: hipblasStatus_t = 5;
pub const HIPBLAS_STATUS_INTERNAL_ERROR: hipblasStatus_t = 6;
pub const HIPBLAS_STATUS_NOT_SUPPORTED: hipblasStatus_t = 7;
pub const HIPBLAS_STATUS_ARCH_MISMATCH: hipblasStatus_t = 8;
pub const HIPBLAS_STATUS_HANDLE_IS_NULLPTR: hipblasStatus_t = 9;
pub const HIPBLAS_STATUS_INVALID_ENUM: hipblasStatus_t = 10;
pub const HIPBLAS_STATUS_UNKNOWN: hipblasStatus_t = 11;
pub type hipblasStatus_t = ::std::os::raw::c_uint;
pub const HIPBLAS_OP_N: hipblasOperation_t = 111;
pub const HIPBLAS_OP_T: hipblasOperation_t = 112;
pub const HIPBLAS_OP_C: hipblasOperation_t = 113;
pub type hipblasOperation_t = ::std::os::raw::c_uint;
pub const HIPBLAS_COMPUTE_16F: hipblasComputeType_t = 0;
pub const HIPBLAS_COMPUTE_16F_PEDANTIC: hipblasComputeType_t = 1;
pub const HIPBLAS_COMPUTE_32F: hipblasComputeType_t = 2;
pub const HIPBLAS_COMPUTE_32F_PEDANTIC: hipblasComputeType_t = 3;
pub const HIPBLAS_COMPUTE_32F_FAST_16F: hipblasComputeType_t = 4;
pub const HIPBLAS_COMPUTE_32F_FAST_16BF: hipblasComputeType_t = 5;
pub const HIPBLAS_COMPUTE_32F_FAST_TF32: hipblasComputeType_t = 6;
pub const HIPBLAS_COMPUTE_64F: hipblasComputeType_t = 7;
pub const HIPBLAS_COMPUTE_64F_PEDANTIC: hipblasComputeType_t = 8;
pub const HIPBLAS_COMPUTE_32I: hipblasComputeType_t = 9;
pub const HIPBLAS_COMPUTE_32I_PEDANTIC: hipblasComputeType_t = 10;
pub const HIPBLAS_COMPUTE_32F_FAST_8F_FNUZ: hipblasComputeType_t = 100;
pub const HIPBLAS_COMPUTE_32F_FAST_8BF_FNUZ: hipblasComputeType_t = 101;
pub const HIPBLAS_COMPUTE_32F_FAST_8F8BF_FNUZ: hipblasComputeType_t = 102;
pub const HIPBLAS_COMPUTE_32F_FAST_8BF8F_FNUZ: hipblasComputeType_t = 103;
pub type hipblasComputeType_t = ::std::os::raw::c_uint;
pub const HIP_R_32F: hipDataType = 0;
pub const HIP_R_64F: hipDataType = 1;
pub const HIP_R_16F: hipDataType = 2;
pub const HIP_R_8I: hipDataType = 3;
pub const HIP_C_32F: hipDataType = 4;
pub const HIP_C_64F: hipDataType = 5;
pub const HIP_C_16F: hipDataType = 6;
pub const HIP_C_8I: hipDataType = 7;
pub const HIP_R_8U: hipDataType = 8;
pub const HIP_C_8U: hipDataType = 9;
pub const HIP_R_32I: hipDataType = 10;
pub const HIP_C_32I: hipDataType = 11;
pub const HIP_R_32U: hipDataType = 12;
pub const HIP_C_32U: hipDataType = 13;
pub const HIP_R_16BF: hipDataType = 14;
pub const HIP_C_16BF: hipDataType = 15;
pub const HIP_R_4I: hipDataType = 16;
pub const HIP_C_4I: hipDataType = 17;
pub const HIP_R_4U: hipDataType = 18;
pub const HIP_C_4U: hipDataType = 19;
pub const HIP_R_16I: hipDataType = 20;
pub const HIP_C_16I: hipDataType = 21;
pub const HIP_R_16U: hipDataType = 22;
pub const HIP_C_16U: hipDataType = 23;
pub const HIP_R_64I: hipDataType = 24;
pub const HIP_C_64I: hipDataType = 25;
pub const HIP_R_64U: hipDataType = 26;
pub const HIP_C_64U: hipDataType = 27;
pub const HIP_R_8F_E4M3: hipDataType = 28;
pub const HIP_R_8F_E5M2: hipDataType = 29;
pub const HIP_R_8F_UE8M0: hipDataType = 30;
pub const HIP_R_6F_E2M3: hipDataType = 31;
pub const HIP_R_6F_E3M2: hipDataType = 32;
pub const HIP_R_4F_E2M1: hipDataType = 33;
pub const HIP_R_8F_E4M3_FNUZ: hipDataType = 1000;
pub const HIP_R_8F_E5M2_FNUZ: hipDataType = 1001;
pub type hipDataType = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug)]
pub struct ihipStream_t {
    _unused: [u8; 0],
}
pub type hipStream_t = *mut ihipStream_t;
pub const HIPBLASLT_EPILOGUE_DEFAULT: hipblasLtEpilogue_t = 1;
pub const HIPBLASLT_EPILOGUE_RELU: hipblasLtEpilogue_t = 2;
pub const HIPBLASLT_EPILOGUE_BIAS: hipblasLtEpilogue_t = 4;
pub const HIPBLASLT_EPILOGUE_RELU_BIAS: hipblasLtEpilogue_t = 6;
pub const HIPBLASLT_EPILOGUE_GELU: hipblasLtEpilogue_t = 32;
pub const HIPBLASLT_EPILOGUE_GELU_BIAS: hipblasLtEpilogue_t = 36;
pub const HIPBLASLT_EPILOGUE_GELU_AUX: hipblasLtEpilogue_t = 160;
pub const HIPBLASLT_EPILOGUE_GELU_AUX_BIAS: hipblasLtEpilogue_t = 164;
pub const HIPBLASLT_EPILOGUE_DGELU: hipblasLtEpilogue_t = 192;
pub const HIPBLASLT_EPILOGUE_DGELU_BGRAD: hipblasLtEpilogue_t = 208;
pub const HIPBLASLT_EPILOGUE_BGRADA: hipblasLtEpilogue_t = 256;
pub const HIPBLASLT_EPILOGUE_BGRADB: hipblasLtEpilogue_t = 512;
pub type hipblasLtEpilogue_t = ::std::os::raw::c_uint;
pub const HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT: hipblasLtMatrixLayoutAttribute_t = 0;
pub const HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: hipblasLtMatrixLayoutAttribute_t = 1;
pub const HIPBLASLT_MATRIX_LAYOUT_TYPE: hipblasLtMatrixLayoutAttribute_t = 2;
pub const HIPBLASLT_MATRIX_LAYOUT_ORDER: hipblasLtMatrixLayoutAttribute_t = 3;
pub const HIPBLASLT_MATRIX_LAYOUT_ROWS: hipblasLtMatrixLayoutAttribute_t = 4;
pub const HIPBLASLT_MATRIX_LAYOUT_COLS: hipblasLtMatrixLayoutAttribute_t = 5;
pub const HIPBLASLT_MATRIX_LAYOUT_LD: hipblasLtMatrixLayoutAttribute_t = 6;
pub type hipblasLtMatrixLayoutAttribute_t = ::std::os::raw::c_uint;
pub const HIPBLASLT_MATMUL_DESC_TRANSA: hipblasLtMatmulDescAttributes_t = 0;
pub const HIPBLASLT_MATMUL_DESC_TRANSB: hipblasLtMatmulDescAttributes_t = 1;
pub const HIPBLASLT_MATMUL_DESC_EPILOGUE: hipblasLtMatmulDescAttributes_t = 2;
pub const HIPBLASLT_MATMUL_DESC_BIAS_POINTER: hipblasLtMatmulDescAttributes_t = 3;
pub const HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE: hipblasLtMatmulDescAttributes_t = 4;
pub const HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER: hipblasLtMatmulDescAttributes_t = 5;
pub const HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER: hipblasLtMatmulDescAttributes_t = 6;
pub const HIPBLASLT_MATMUL_DESC_C_SCALE_POINTER: hipblasLtMatmulDescAttributes_t = 7;
pub const HIPBLASLT_MATMUL_DESC_D_SCALE_POINTER: hipblasLtMatmulDescAttributes_t = 8;
pub const HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER: hipblasLtMatmulDescAttributes_t = 9;
pub const HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER: hipblasLtMatmulDescAttributes_t = 10;
pub const HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD: hipblasLtMatmulDescAttributes_t = 11;
pub const HIPBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE: hipblasLtMatmulDescAttributes_t = 12;
pub const HIPBLASLT_MATMUL_DESC_POINTER_MODE: hipblasLtMatmulDescAttributes_t = 13;
pub const HIPBLASLT_MATMUL_DESC_AMAX_D_POINTER: hipblasLtMatmulDescAttributes_t = 14;
pub const HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_A_EXT: hipblasLtMatmulDescAttributes_t = 100;
pub const HIPBLASLT_MATMUL_DESC_COMPUTE_INPUT_TYPE_B_EXT: hipblasLtMatmulDescAttributes_t = 101;
pub const HIPBLASLT_MATMUL_DESC_MAX: hipblasLtMatmulDescAttributes_t = 102;
pub type hipblasLtMatmulDescAttributes_t = ::std::os::raw::c_uint;
pub const HIPBLASLT_MATMUL_PREF_SEARCH_MODE: hipblasLtMatmulPreferenceAttributes_t = 0;
pub const HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: hipblasLtMatmulPreferenceAttributes_t = 1;
pub const HIPBLASLT_MATMUL_PREF_MAX: hipblasLtMatmulPreferenceAttributes_t = 2;
pub type hipblasLtMatmulPreferenceAttributes_t = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipblasLtMatmulDescOpaque_t {
    pub data: [u64; 4usize],
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipblasLtMatrixLayoutOpaque_t {
    pub data: [u64; 4usize],
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipblasLtMatmulPreferenceOpaque_t {
    pub data: [u64; 5usize],
}
pub type hipblasLtHandle_t = *mut ::std::os::raw::c_void;
pub type hipblasLtMatmulDesc_t = *mut hipblasLtMatmulDescOpaque_t;
pub type hipblasLtMatrixLayout_t = *mut hipblasLtMatrixLayoutOpaque_t;
pub type hipblasLtMatmulPreference_t = *mut hipblasLtMatmulPreferenceOpaque_t;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct _hipblasLtMatmulAlgo_t {
    pub data: [u8; 16usize],
    pub max_workspace_bytes: usize,
}
pub type hipblasLtMatmulAlgo_t = _hipblasLtMatmulAlgo_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct _hipblasLtMatmulHeuristicResult_t {
    pub algo: hipblasLtMatmulAlgo_t,
    pub workspaceSize: usize,
    pub state: hipblasStatus_t,
    pub wavesCount: f32,
    pub reserved: [::std::os::raw::c_int; 4usize],
}
impl Default for _hipblasLtMatmulHeuristicResult_t {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hipblasLtMatmulHeuristicResult_t = _hipblasLtMatmulHeuristicResult_t;
pub struct Api {
    __library: ::libloading::Library,
    pub hipblasLtGetVersion: Result<
        unsafe extern "C" fn(handle: hipblasLtHandle_t, version: *mut ::std::os::raw::c_int) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtCreate:
        Result<unsafe extern "C" fn(handle: *mut hipblasLtHandle_t) -> hipblasStatus_t, ::libloading::Error>,
    pub hipblasLtDestroy:
        Result<unsafe extern "C" fn(handle: hipblasLtHandle_t) -> hipblasStatus_t, ::libloading::Error>,
    pub hipblasLtMatrixLayoutCreate: Result<
        unsafe extern "C" fn(
            matLayout: *mut hipblasLtMatrixLayout_t,
            type_: hipDataType,
            rows: u64,
            cols: u64,
            ld: i64,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtMatrixLayoutDestroy:
        Result<unsafe extern "C" fn(matLayout: hipblasLtMatrixLayout_t) -> hipblasStatus_t, ::libloading::Error>,
    pub hipblasLtMatrixLayoutSetAttribute: Result<
        unsafe extern "C" fn(
            matLayout: hipblasLtMatrixLayout_t,
            attr: hipblasLtMatrixLayoutAttribute_t,
            buf: *const ::std::os::raw::c_void,
            sizeInBytes: usize,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtMatmulDescCreate: Result<
        unsafe extern "C" fn(
            matmulDesc: *mut hipblasLtMatmulDesc_t,
            computeType: hipblasComputeType_t,
            scaleType: hipDataType,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtMatmulDescDestroy:
        Result<unsafe extern "C" fn(matmulDesc: hipblasLtMatmulDesc_t) -> hipblasStatus_t, ::libloading::Error>,
    pub hipblasLtMatmulDescSetAttribute: Result<
        unsafe extern "C" fn(
            matmulDesc: hipblasLtMatmulDesc_t,
            attr: hipblasLtMatmulDescAttributes_t,
            buf: *const ::std::os::raw::c_void,
            sizeInBytes: usize,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtMatmulPreferenceCreate:
        Result<unsafe extern "C" fn(pref: *mut hipblasLtMatmulPreference_t) -> hipblasStatus_t, ::libloading::Error>,
    pub hipblasLtMatmulPreferenceDestroy:
        Result<unsafe extern "C" fn(pref: hipblasLtMatmulPreference_t) -> hipblasStatus_t, ::libloading::Error>,
    pub hipblasLtMatmulPreferenceSetAttribute: Result<
        unsafe extern "C" fn(
            pref: hipblasLtMatmulPreference_t,
            attr: hipblasLtMatmulPreferenceAttributes_t,
            buf: *const ::std::os::raw::c_void,
            sizeInBytes: usize,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtMatmulAlgoGetHeuristic: Result<
        unsafe extern "C" fn(
            handle: hipblasLtHandle_t,
            matmulDesc: hipblasLtMatmulDesc_t,
            Adesc: hipblasLtMatrixLayout_t,
            Bdesc: hipblasLtMatrixLayout_t,
            Cdesc: hipblasLtMatrixLayout_t,
            Ddesc: hipblasLtMatrixLayout_t,
            pref: hipblasLtMatmulPreference_t,
            requestedAlgoCount: ::std::os::raw::c_int,
            heuristicResultsArray: *mut hipblasLtMatmulHeuristicResult_t,
            returnAlgoCount: *mut ::std::os::raw::c_int,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
    pub hipblasLtMatmul: Result<
        unsafe extern "C" fn(
            handle: hipblasLtHandle_t,
            matmulDesc: hipblasLtMatmulDesc_t,
            alpha: *const ::std::os::raw::c_void,
            A: *const ::std::os::raw::c_void,
            Adesc: hipblasLtMatrixLayout_t,
            B: *const ::std::os::raw::c_void,
            Bdesc: hipblasLtMatrixLayout_t,
            beta: *const ::std::os::raw::c_void,
            C: *const ::std::os::raw::c_void,
            Cdesc: hipblasLtMatrixLayout_t,
            D: *mut ::std::os::raw::c_void,
            Ddesc: hipblasLtMatrixLayout_t,
            algo: *const hipblasLtMatmulAlgo_t,
            workspace: *mut ::std::os::raw::c_void,
            workspaceSizeInBytes: usize,
            stream: hipStream_t,
        ) -> hipblasStatus_t,
        ::libloading::Error,
    >,
}
impl Api {
    pub unsafe fn new<P>(path: P) -> Result<Self, ::libloading::Error>
    where
        P: AsRef<::std::ffi::OsStr>,
    {
        let path = path.as_ref();
        let library = unsafe { ::libloading::Library::new(path) }?;
        unsafe { Self::from_library(library) }
    }
    pub unsafe fn from_library<L>(library: L) -> Result<Self, ::libloading::Error>
    where
        L: Into<::libloading::Library>,
    {
        let __library = library.into();
        let hipblasLtGetVersion = unsafe { __library.get(b"hipblasLtGetVersion\0") }.map(|sym| *sym);
        let hipblasLtCreate = unsafe { __library.get(b"hipblasLtCreate\0") }.map(|sym| *sym);
        let hipblasLtDestroy = unsafe { __library.get(b"hipblasLtDestroy\0") }.map(|sym| *sym);
        let hipblasLtMatrixLayoutCreate = unsafe { __library.get(b"hipblasLtMatrixLayoutCreate\0") }.map(|sym| *sym);
        let hipblasLtMatrixLayoutDestroy = unsafe { __library.get(b"hipblasLtMatrixLayoutDestroy\0") }.map(|sym| *sym);
        let hipblasLtMatrixLayoutSetAttribute =
            unsafe { __library.get(b"hipblasLtMatrixLayoutSetAttribute\0") }.map(|sym| *sym);
        let hipblasLtMatmulDescCreate = unsafe { __library.get(b"hipblasLtMatmulDescCreate\0") }.map(|sym| *sym);
        let hipblasLtMatmulDescDestroy = unsafe { __library.get(b"hipblasLtMatmulDescDestroy\0") }.map(|sym| *sym);
        let hipblasLtMatmulDescSetAttribute =
            unsafe { __library.get(b"hipblasLtMatmulDescSetAttribute\0") }.map(|sym| *sym);
        let hipblasLtMatmulPreferenceCreate =
            unsafe { __library.get(b"hipblasLtMatmulPreferenceCreate\0") }.map(|sym| *sym);
        let hipblasLtMatmulPreferenceDestroy =
            unsafe { __library.get(b"hipblasLtMatmulPreferenceDestroy\0") }.map(|sym| *sym);
        let hipblasLtMatmulPreferenceSetAttribute =
            unsafe { __library.get(b"hipblasLtMatmulPreferenceSetAttribute\0") }.map(|sym| *sym);
        let hipblasLtMatmulAlgoGetHeuristic =
            unsafe { __library.get(b"hipblasLtMatmulAlgoGetHeuristic\0") }.map(|sym| *sym);
        let hipblasLtMatmul = unsafe { __library.get(b"hipblasLtMatmul\0") }.map(|sym| *sym);
        Ok(Api {
            __library,
            hipblasLtGetVersion,
            hipblasLtCreate,
            hipblasLtDestroy,
            hipblasLtMatrixLayoutCreate,
            hipblasLtMatrixLayoutDestroy,
            hipblasLtMatrixLayoutSetAttribute,
            hipblasLtMatmulDescCreate,
            hipblasLtMatmulDescDestroy,
            hipblasLtMatmulDescSetAttribute,
            hipblasLtMatmulPreferenceCreate,
            hipblasLtMatmulPreferenceDestroy,
            hipblasLtMatmulPreferenceSetAttribute,
            hipblasLtMatmulAlgoGetHeuristic,
            hipblasLtMatmul,
        })
    }
}
