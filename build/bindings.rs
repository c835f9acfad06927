//! Rewrites `src/sys/bindings/` from the vendors' headers. `scripts/bindings` fetches them and runs this.

use crate::Result;

struct Library {
    /// The file to write, without its ending.
    module: &'static str,
    header: &'static str,
    /// Every function that a back end calls, by its exported name.
    functions: &'static str,
    /// Types and constants that no function's signature brings in.
    extras: &'static str,
}

const LIBRARIES: [Library; 6] = [
    Library {
        module: "hip",
        header: "hip/hip_runtime_api.h",
        functions: "hipInit hipRuntimeGetVersion hipGetErrorName hipGetDeviceCount hipGetDevicePropertiesR0600
            hipDeviceGetPCIBusId hipGetDevice hipSetDevice hipMemGetInfo hipMalloc hipMallocManaged hipHostMalloc
            hipFree hipHostFree hipMemcpyAsync hipMemcpy2DAsync hipMemsetD8Async hipMemsetD16Async hipMemsetD32Async
            hipMemPrefetchAsync hipStreamCreateWithFlags hipStreamDestroy hipStreamQuery hipStreamWaitEvent
            hipLaunchHostFunc hipEventCreateWithFlags hipEventDestroy hipEventRecord hipEventQuery hipEventElapsedTime
            hipStreamIsCapturing hipThreadExchangeStreamCaptureMode hipPointerGetAttribute
            hipStreamBeginCapture hipStreamEndCapture hipGraphInstantiateWithFlags hipGraphLaunch hipGraphDestroy
            hipGraphExecDestroy hipModuleLoadData hipModuleUnload hipModuleGetFunction hipModuleGetGlobal
            hipModuleLaunchKernel hipModuleLaunchCooperativeKernel hipImportExternalMemory hipExternalMemoryGetMappedBuffer
            hipDestroyExternalMemory hipImportExternalSemaphore hipSignalExternalSemaphoresAsync
            hipWaitExternalSemaphoresAsync hipDestroyExternalSemaphore",
        extras: "hipStreamNonBlocking hipEventDefault hipEventDisableTiming hipMemAttachGlobal hipHostMallocDefault
            hipExternalMemoryDedicated hipDeviceArch_t",
    },
    Library {
        module: "hipblaslt",
        header: "hipblaslt.h",
        functions: "hipblasLtCreate hipblasLtDestroy hipblasLtGetVersion hipblasLtMatrixLayoutCreate
            hipblasLtMatrixLayoutDestroy hipblasLtMatrixLayoutSetAttribute hipblasLtMatmulDescCreate
            hipblasLtMatmulDescDestroy hipblasLtMatmulDescSetAttribute hipblasLtMatmulPreferenceCreate
            hipblasLtMatmulPreferenceDestroy hipblasLtMatmulPreferenceSetAttribute hipblasLtMatmulAlgoGetHeuristic
            hipblasLtMatmul",
        extras: "hipblasOperation_t hipblasLtEpilogue_t",
    },
    Library {
        module: "hiprtc",
        header: "hiprtc.h",
        functions: "hiprtcGetErrorString hiprtcCreateProgram hiprtcDestroyProgram hiprtcCompileProgram
            hiprtcGetProgramLogSize hiprtcGetProgramLog hiprtcGetCodeSize hiprtcGetCode hiprtcAddNameExpression
            hiprtcGetLoweredName",
        extras: "",
    },
    Library {
        module: "cuda",
        header: "cuda.h",
        functions: "cuInit cuDriverGetVersion cuGetErrorName cuDeviceGetCount cuDeviceGet cuDeviceGetName
            cuDeviceGetUuid_v2 cuDeviceGetLuid cuDeviceGetPCIBusId cuDeviceGetAttribute cuDeviceTotalMem_v2
            cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxGetCurrent cuCtxSetCurrent cuMemGetInfo_v2
            cuMemAlloc_v2 cuMemAllocManaged cuMemHostAlloc cuMemFree_v2 cuMemFreeAsync cuMemFreeHost cuMemcpyAsync
            cuMemcpy2DAsync_v2 cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async cuMemPrefetchAsync cuStreamCreate
            cuStreamDestroy_v2 cuStreamQuery cuStreamSynchronize cuStreamWaitEvent cuLaunchHostFunc cuEventCreate
            cuEventDestroy_v2 cuEventRecord cuEventQuery cuEventElapsedTime cuStreamBeginCapture_v2 cuStreamEndCapture
            cuStreamIsCapturing cuThreadExchangeStreamCaptureMode cuPointerGetAttribute
            cuGraphInstantiateWithFlags cuGraphLaunch cuGraphDestroy cuGraphExecDestroy cuModuleLoadData cuModuleUnload
            cuModuleGetFunction cuModuleGetGlobal_v2 cuModuleGetFunctionCount cuModuleEnumerateFunctions cuFuncGetName
            cuFuncGetParamInfo cuLaunchKernel cuLaunchCooperativeKernel cuImportExternalMemory
            cuExternalMemoryGetMappedBuffer cuDestroyExternalMemory cuImportExternalSemaphore
            cuSignalExternalSemaphoresAsync cuWaitExternalSemaphoresAsync cuDestroyExternalSemaphore",
        extras: "CUstream_flags CUevent_flags CUmemAttach_flags CUDA_EXTERNAL_MEMORY_DEDICATED",
    },
    Library {
        module: "cublaslt",
        header: "cublasLt.h",
        functions: "cublasLtCreate cublasLtDestroy cublasLtGetVersion cublasLtGetStatusName cublasLtMatrixLayoutCreate
            cublasLtMatrixLayoutDestroy cublasLtMatrixLayoutSetAttribute cublasLtMatmulDescCreate
            cublasLtMatmulDescDestroy cublasLtMatmulDescSetAttribute cublasLtMatmulPreferenceCreate
            cublasLtMatmulPreferenceDestroy cublasLtMatmulPreferenceSetAttribute cublasLtMatmulAlgoGetHeuristic
            cublasLtMatmul",
        extras: "cublasOperation_t cublasLtEpilogue_t",
    },
    Library {
        module: "nvrtc",
        header: "nvrtc.h",
        functions: "nvrtcGetErrorString nvrtcGetNumSupportedArchs nvrtcGetSupportedArchs nvrtcCreateProgram
            nvrtcDestroyProgram nvrtcCompileProgram nvrtcGetProgramLogSize nvrtcGetProgramLog nvrtcGetCUBINSize
            nvrtcGetCUBIN nvrtcGetPTXSize nvrtcGetPTX nvrtcAddNameExpression nvrtcGetLoweredName",
        extras: "",
    },
];

pub fn regenerate() -> Result<()> {
    println!("cargo::rerun-if-env-changed=VKHIP_HEADERS");
    let Some(folders) = std::env::var_os("VKHIP_HEADERS") else {
        println!("cargo::warning=VKHIP_HEADERS is not set, so the bindings stay as they are; run scripts/bindings");
        return Ok(());
    };
    for library in LIBRARIES {
        let functions: Vec<_> = library.functions.split_whitespace().collect();
        // hipBLASLt's header is C++; the others are C.
        let language = if library.module == "hipblaslt" { "c++" } else { "c" };
        let mut builder = bindgen::builder()
            .header_contents("wrapper.h", &format!("#include <stdint.h>\n#include <{}>", library.header))
            .clang_args(["-x", language, "-D__HIP_PLATFORM_AMD__"])
            .clang_args(std::env::split_paths(&folders).map(|folder| format!("-I{}", folder.display())))
            .raw_line("// Written by `scripts/bindings`. Do not edit.")
            .raw_line(format!("#[cfg(test)]\npub const SYMBOLS: &[&str] = &{functions:?};"))
            .disable_header_comment()
            .generate_comments(false)
            .layout_tests(false)
            .derive_default(true)
            .derive_debug(false)
            .prepend_enum_name(false)
            .opaque_type("hipDeviceArch_t") // Bit fields that nothing reads, and 500 lines of accessors.
            .wrap_unsafe_ops(true)
            .dynamic_library_name("Api");
        for item in functions.into_iter().chain(library.extras.split_whitespace()) {
            builder = builder.allowlist_item(item);
        }
        let source = without_panicking_wrappers(&builder.generate()?.to_string());
        std::fs::write(format!("src/sys/bindings/{}.rs", library.module), source)?;
    }
    Ok(())
}

/// Cuts the methods that follow `Api::from_library`. They panic on a missing symbol; `sys::call!` returns an error.
fn without_panicking_wrappers(source: &str) -> String {
    let constructor = source.find("fn from_library").expect("bindgen writes this constructor");
    let first_wrapper = source[constructor..].find("    pub unsafe fn ").expect("each library has a function");
    format!("{}}}\n", &source[..constructor + first_wrapper])
}
