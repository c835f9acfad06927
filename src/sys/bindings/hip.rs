// Written by `scripts/bindings`. Do not edit.
#[cfg(test)]
pub const SYMBOLS: &[&str] = &[
    "hipInit",
    "hipRuntimeGetVersion",
    "hipGetErrorName",
    "hipGetDeviceCount",
    "hipGetDevicePropertiesR0600",
    "hipDeviceGetPCIBusId",
    "hipGetDevice",
    "hipSetDevice",
    "hipMemGetInfo",
    "hipMalloc",
    "hipMallocManaged",
    "hipHostMalloc",
    "hipFree",
    "hipHostFree",
    "hipMemcpyAsync",
    "hipMemcpy2DAsync",
    "hipMemsetD8Async",
    "hipMemsetD16Async",
    "hipMemsetD32Async",
    "hipMemPrefetchAsync",
    "hipStreamCreateWithFlags",
    "hipStreamDestroy",
    "hipStreamQuery",
    "hipStreamWaitEvent",
    "hipLaunchHostFunc",
    "hipEventCreateWithFlags",
    "hipEventDestroy",
    "hipEventRecord",
    "hipEventQuery",
    "hipEventElapsedTime",
    "hipStreamIsCapturing",
    "hipThreadExchangeStreamCaptureMode",
    "hipPointerGetAttribute",
    "hipStreamBeginCapture",
    "hipStreamEndCapture",
    "hipGraphInstantiateWithFlags",
    "hipGraphLaunch",
    "hipGraphDestroy",
    "hipGraphExecDestroy",
    "hipModuleLoadData",
    "hipModuleUnload",
    "hipModuleGetFunction",
    "hipModuleGetGlobal",
    "hipModuleLaunchKernel",
    "hipModuleLaunchCooperativeKernel",
    "hipImportExternalMemory",
    "hipExternalMemoryGetMappedBuffer",
    "hipDestroyExternalMemory",
    "hipImportExternalSemaphore",
    "hipSignalExternalSemaphoresAsync",
    "hipWaitExternalSemaphoresAsync",
    "hipDestroyExternalSemaphore",
];

pub const hipStreamNonBlocking: u32 = 1;
pub const hipEventDefault: u32 = 0;
pub const hipEventDisableTiming: u32 = 2;
pub const hipHostMallocDefault: u32 = 0;
pub const hipMemAttachGlobal: u32 = 1;
pub const hipExternalMemoryDedicated: u32 = 1;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipDeviceArch_t {
    pub _bindgen_align: [u32; 0],
    pub _bindgen_opaque_blob: u32,
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipUUID_t {
    pub bytes: [::std::os::raw::c_char; 16usize],
}
pub type hipUUID = hipUUID_t;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipDeviceProp_tR0600 {
    pub name: [::std::os::raw::c_char; 256usize],
    pub uuid: hipUUID,
    pub luid: [::std::os::raw::c_char; 8usize],
    pub luidDeviceNodeMask: ::std::os::raw::c_uint,
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    pub regsPerBlock: ::std::os::raw::c_int,
    pub warpSize: ::std::os::raw::c_int,
    pub memPitch: usize,
    pub maxThreadsPerBlock: ::std::os::raw::c_int,
    pub maxThreadsDim: [::std::os::raw::c_int; 3usize],
    pub maxGridSize: [::std::os::raw::c_int; 3usize],
    pub clockRate: ::std::os::raw::c_int,
    pub totalConstMem: usize,
    pub major: ::std::os::raw::c_int,
    pub minor: ::std::os::raw::c_int,
    pub textureAlignment: usize,
    pub texturePitchAlignment: usize,
    pub deviceOverlap: ::std::os::raw::c_int,
    pub multiProcessorCount: ::std::os::raw::c_int,
    pub kernelExecTimeoutEnabled: ::std::os::raw::c_int,
    pub integrated: ::std::os::raw::c_int,
    pub canMapHostMemory: ::std::os::raw::c_int,
    pub computeMode: ::std::os::raw::c_int,
    pub maxTexture1D: ::std::os::raw::c_int,
    pub maxTexture1DMipmap: ::std::os::raw::c_int,
    pub maxTexture1DLinear: ::std::os::raw::c_int,
    pub maxTexture2D: [::std::os::raw::c_int; 2usize],
    pub maxTexture2DMipmap: [::std::os::raw::c_int; 2usize],
    pub maxTexture2DLinear: [::std::os::raw::c_int; 3usize],
    pub maxTexture2DGather: [::std::os::raw::c_int; 2usize],
    pub maxTexture3D: [::std::os::raw::c_int; 3usize],
    pub maxTexture3DAlt: [::std::os::raw::c_int; 3usize],
    pub maxTextureCubemap: ::std::os::raw::c_int,
    pub maxTexture1DLayered: [::std::os::raw::c_int; 2usize],
    pub maxTexture2DLayered: [::std::os::raw::c_int; 3usize],
    pub maxTextureCubemapLayered: [::std::os::raw::c_int; 2usize],
    pub maxSurface1D: ::std::os::raw::c_int,
    pub maxSurface2D: [::std::os::raw::c_int; 2usize],
    pub maxSurface3D: [::std::os::raw::c_int; 3usize],
    pub maxSurface1DLayered: [::std::os::raw::c_int; 2usize],
    pub maxSurface2DLayered: [::std::os::raw::c_int; 3usize],
    pub maxSurfaceCubemap: ::std::os::raw::c_int,
    pub maxSurfaceCubemapLayered: [::std::os::raw::c_int; 2usize],
    pub surfaceAlignment: usize,
    pub concurrentKernels: ::std::os::raw::c_int,
    pub ECCEnabled: ::std::os::raw::c_int,
    pub pciBusID: ::std::os::raw::c_int,
    pub pciDeviceID: ::std::os::raw::c_int,
    pub pciDomainID: ::std::os::raw::c_int,
    pub tccDriver: ::std::os::raw::c_int,
    pub asyncEngineCount: ::std::os::raw::c_int,
    pub unifiedAddressing: ::std::os::raw::c_int,
    pub memoryClockRate: ::std::os::raw::c_int,
    pub memoryBusWidth: ::std::os::raw::c_int,
    pub l2CacheSize: ::std::os::raw::c_int,
    pub persistingL2CacheMaxSize: ::std::os::raw::c_int,
    pub maxThreadsPerMultiProcessor: ::std::os::raw::c_int,
    pub streamPrioritiesSupported: ::std::os::raw::c_int,
    pub globalL1CacheSupported: ::std::os::raw::c_int,
    pub localL1CacheSupported: ::std::os::raw::c_int,
    pub sharedMemPerMultiprocessor: usize,
    pub regsPerMultiprocessor: ::std::os::raw::c_int,
    pub managedMemory: ::std::os::raw::c_int,
    pub isMultiGpuBoard: ::std::os::raw::c_int,
    pub multiGpuBoardGroupID: ::std::os::raw::c_int,
    pub hostNativeAtomicSupported: ::std::os::raw::c_int,
    pub singleToDoublePrecisionPerfRatio: ::std::os::raw::c_int,
    pub pageableMemoryAccess: ::std::os::raw::c_int,
    pub concurrentManagedAccess: ::std::os::raw::c_int,
    pub computePreemptionSupported: ::std::os::raw::c_int,
    pub canUseHostPointerForRegisteredMem: ::std::os::raw::c_int,
    pub cooperativeLaunch: ::std::os::raw::c_int,
    pub cooperativeMultiDeviceLaunch: ::std::os::raw::c_int,
    pub sharedMemPerBlockOptin: usize,
    pub pageableMemoryAccessUsesHostPageTables: ::std::os::raw::c_int,
    pub directManagedMemAccessFromHost: ::std::os::raw::c_int,
    pub maxBlocksPerMultiProcessor: ::std::os::raw::c_int,
    pub accessPolicyMaxWindowSize: ::std::os::raw::c_int,
    pub reservedSharedMemPerBlock: usize,
    pub hostRegisterSupported: ::std::os::raw::c_int,
    pub sparseHipArraySupported: ::std::os::raw::c_int,
    pub hostRegisterReadOnlySupported: ::std::os::raw::c_int,
    pub timelineSemaphoreInteropSupported: ::std::os::raw::c_int,
    pub memoryPoolsSupported: ::std::os::raw::c_int,
    pub gpuDirectRDMASupported: ::std::os::raw::c_int,
    pub gpuDirectRDMAFlushWritesOptions: ::std::os::raw::c_uint,
    pub gpuDirectRDMAWritesOrdering: ::std::os::raw::c_int,
    pub memoryPoolSupportedHandleTypes: ::std::os::raw::c_uint,
    pub deferredMappingHipArraySupported: ::std::os::raw::c_int,
    pub ipcEventSupported: ::std::os::raw::c_int,
    pub clusterLaunch: ::std::os::raw::c_int,
    pub unifiedFunctionPointers: ::std::os::raw::c_int,
    pub reserved: [::std::os::raw::c_int; 63usize],
    pub hipReserved: [::std::os::raw::c_int; 32usize],
    pub gcnArchName: [::std::os::raw::c_char; 256usize],
    pub maxSharedMemoryPerMultiProcessor: usize,
    pub clockInstructionRate: ::std::os::raw::c_int,
    pub arch: hipDeviceArch_t,
    pub hdpMemFlushCntl: *mut ::std::os::raw::c_uint,
    pub hdpRegFlushCntl: *mut ::std::os::raw::c_uint,
    pub cooperativeMultiDeviceUnmatchedFunc: ::std::os::raw::c_int,
    pub cooperativeMultiDeviceUnmatchedGridDim: ::std::os::raw::c_int,
    pub cooperativeMultiDeviceUnmatchedBlockDim: ::std::os::raw::c_int,
    pub cooperativeMultiDeviceUnmatchedSharedMem: ::std::os::raw::c_int,
    pub isLargeBar: ::std::os::raw::c_int,
    pub asicRevision: ::std::os::raw::c_int,
}
impl Default for hipDeviceProp_tR0600 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const hipSuccess: hipError_t = 0;
pub const hipErrorInvalidValue: hipError_t = 1;
pub const hipErrorOutOfMemory: hipError_t = 2;
pub const hipErrorMemoryAllocation: hipError_t = 2;
pub const hipErrorNotInitialized: hipError_t = 3;
pub const hipErrorInitializationError: hipError_t = 3;
pub const hipErrorDeinitialized: hipError_t = 4;
pub const hipErrorProfilerDisabled: hipError_t = 5;
pub const hipErrorProfilerNotInitialized: hipError_t = 6;
pub const hipErrorProfilerAlreadyStarted: hipError_t = 7;
pub const hipErrorProfilerAlreadyStopped: hipError_t = 8;
pub const hipErrorInvalidConfiguration: hipError_t = 9;
pub const hipErrorInvalidPitchValue: hipError_t = 12;
pub const hipErrorInvalidSymbol: hipError_t = 13;
pub const hipErrorInvalidDevicePointer: hipError_t = 17;
pub const hipErrorInvalidMemcpyDirection: hipError_t = 21;
pub const hipErrorInsufficientDriver: hipError_t = 35;
pub const hipErrorMissingConfiguration: hipError_t = 52;
pub const hipErrorPriorLaunchFailure: hipError_t = 53;
pub const hipErrorInvalidDeviceFunction: hipError_t = 98;
pub const hipErrorNoDevice: hipError_t = 100;
pub const hipErrorInvalidDevice: hipError_t = 101;
pub const hipErrorInvalidImage: hipError_t = 200;
pub const hipErrorInvalidContext: hipError_t = 201;
pub const hipErrorContextAlreadyCurrent: hipError_t = 202;
pub const hipErrorMapFailed: hipError_t = 205;
pub const hipErrorMapBufferObjectFailed: hipError_t = 205;
pub const hipErrorUnmapFailed: hipError_t = 206;
pub const hipErrorArrayIsMapped: hipError_t = 207;
pub const hipErrorAlreadyMapped: hipError_t = 208;
pub const hipErrorNoBinaryForGpu: hipError_t = 209;
pub const hipErrorAlreadyAcquired: hipError_t = 210;
pub const hipErrorNotMapped: hipError_t = 211;
pub const hipErrorNotMappedAsArray: hipError_t = 212;
pub const hipErrorNotMappedAsPointer: hipError_t = 213;
pub const hipErrorECCNotCorrectable: hipError_t = 214;
pub const hipErrorUnsupportedLimit: hipError_t = 215;
pub const hipErrorContextAlreadyInUse: hipError_t = 216;
pub const hipErrorPeerAccessUnsupported: hipError_t = 217;
pub const hipErrorInvalidKernelFile: hipError_t = 218;
pub const hipErrorInvalidGraphicsContext: hipError_t = 219;
pub const hipErrorInvalidSource: hipError_t = 300;
pub const hipErrorFileNotFound: hipError_t = 301;
pub const hipErrorSharedObjectSymbolNotFound: hipError_t = 302;
pub const hipErrorSharedObjectInitFailed: hipError_t = 303;
pub const hipErrorOperatingSystem: hipError_t = 304;
pub const hipErrorInvalidHandle: hipError_t = 400;
pub const hipErrorInvalidResourceHandle: hipError_t = 400;
pub const hipErrorIllegalState: hipError_t = 401;
pub const hipErrorNotFound: hipError_t = 500;
pub const hipErrorNotReady: hipError_t = 600;
pub const hipErrorIllegalAddress: hipError_t = 700;
pub const hipErrorLaunchOutOfResources: hipError_t = 701;
pub const hipErrorLaunchTimeOut: hipError_t = 702;
pub const hipErrorPeerAccessAlreadyEnabled: hipError_t = 704;
pub const hipErrorPeerAccessNotEnabled: hipError_t = 705;
pub const hipErrorSetOnActiveProcess: hipError_t = 708;
pub const hipErrorContextIsDestroyed: hipError_t = 709;
pub const hipErrorAssert: hipError_t = 710;
pub const hipErrorHostMemoryAlreadyRegistered: hipError_t = 712;
pub const hipErrorHostMemoryNotRegistered: hipError_t = 713;
pub const hipErrorLaunchFailure: hipError_t = 719;
pub const hipErrorCooperativeLaunchTooLarge: hipError_t = 720;
pub const hipErrorNotSupported: hipError_t = 801;
pub const hipErrorStreamCaptureUnsupported: hipError_t = 900;
pub const hipErrorStreamCaptureInvalidated: hipError_t = 901;
pub const hipErrorStreamCaptureMerge: hipError_t = 902;
pub const hipErrorStreamCaptureUnmatched: hipError_t = 903;
pub const hipErrorStreamCaptureUnjoined: hipError_t = 904;
pub const hipErrorStreamCaptureIsolation: hipError_t = 905;
pub const hipErrorStreamCaptureImplicit: hipError_t = 906;
pub const hipErrorCapturedEvent: hipError_t = 907;
pub const hipErrorStreamCaptureWrongThread: hipError_t = 908;
pub const hipErrorGraphExecUpdateFailure: hipError_t = 910;
pub const hipErrorInvalidChannelDescriptor: hipError_t = 911;
pub const hipErrorInvalidTexture: hipError_t = 912;
pub const hipErrorUnknown: hipError_t = 999;
pub const hipErrorRuntimeMemory: hipError_t = 1052;
pub const hipErrorRuntimeOther: hipError_t = 1053;
pub const hipErrorTbd: hipError_t = 1054;
pub type hipError_t = ::std::os::raw::c_uint;
pub type hipDeviceptr_t = *mut ::std::os::raw::c_void;
pub const hipMemcpyHostToHost: hipMemcpyKind = 0;
pub const hipMemcpyHostToDevice: hipMemcpyKind = 1;
pub const hipMemcpyDeviceToHost: hipMemcpyKind = 2;
pub const hipMemcpyDeviceToDevice: hipMemcpyKind = 3;
pub const hipMemcpyDefault: hipMemcpyKind = 4;
pub const hipMemcpyDeviceToDeviceNoCU: hipMemcpyKind = 1024;
pub type hipMemcpyKind = ::std::os::raw::c_uint;
pub const HIP_POINTER_ATTRIBUTE_CONTEXT: hipPointer_attribute = 1;
pub const HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: hipPointer_attribute = 2;
pub const HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: hipPointer_attribute = 3;
pub const HIP_POINTER_ATTRIBUTE_HOST_POINTER: hipPointer_attribute = 4;
pub const HIP_POINTER_ATTRIBUTE_P2P_TOKENS: hipPointer_attribute = 5;
pub const HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS: hipPointer_attribute = 6;
pub const HIP_POINTER_ATTRIBUTE_BUFFER_ID: hipPointer_attribute = 7;
pub const HIP_POINTER_ATTRIBUTE_IS_MANAGED: hipPointer_attribute = 8;
pub const HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: hipPointer_attribute = 9;
pub const HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE: hipPointer_attribute = 10;
pub const HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: hipPointer_attribute = 11;
pub const HIP_POINTER_ATTRIBUTE_RANGE_SIZE: hipPointer_attribute = 12;
pub const HIP_POINTER_ATTRIBUTE_MAPPED: hipPointer_attribute = 13;
pub const HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: hipPointer_attribute = 14;
pub const HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: hipPointer_attribute = 15;
pub const HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: hipPointer_attribute = 16;
pub const HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: hipPointer_attribute = 17;
pub type hipPointer_attribute = ::std::os::raw::c_uint;
#[repr(C)]
#[derive(Debug)]
pub struct ihipStream_t {
    _unused: [u8; 0],
}
pub type hipStream_t = *mut ihipStream_t;
#[repr(C)]
#[derive(Debug)]
pub struct ihipModule_t {
    _unused: [u8; 0],
}
pub type hipModule_t = *mut ihipModule_t;
#[repr(C)]
#[derive(Debug)]
pub struct ihipModuleSymbol_t {
    _unused: [u8; 0],
}
pub type hipFunction_t = *mut ihipModuleSymbol_t;
#[repr(C)]
#[derive(Debug)]
pub struct ihipEvent_t {
    _unused: [u8; 0],
}
pub type hipEvent_t = *mut ihipEvent_t;
pub const hipExternalMemoryHandleTypeOpaqueFd: hipExternalMemoryHandleType_enum = 1;
pub const hipExternalMemoryHandleTypeOpaqueWin32: hipExternalMemoryHandleType_enum = 2;
pub const hipExternalMemoryHandleTypeOpaqueWin32Kmt: hipExternalMemoryHandleType_enum = 3;
pub const hipExternalMemoryHandleTypeD3D12Heap: hipExternalMemoryHandleType_enum = 4;
pub const hipExternalMemoryHandleTypeD3D12Resource: hipExternalMemoryHandleType_enum = 5;
pub const hipExternalMemoryHandleTypeD3D11Resource: hipExternalMemoryHandleType_enum = 6;
pub const hipExternalMemoryHandleTypeD3D11ResourceKmt: hipExternalMemoryHandleType_enum = 7;
pub const hipExternalMemoryHandleTypeNvSciBuf: hipExternalMemoryHandleType_enum = 8;
pub type hipExternalMemoryHandleType_enum = ::std::os::raw::c_uint;
pub use self::hipExternalMemoryHandleType_enum as hipExternalMemoryHandleType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalMemoryHandleDesc_st {
    pub type_: hipExternalMemoryHandleType,
    pub handle: hipExternalMemoryHandleDesc_st__bindgen_ty_1,
    pub size: ::std::os::raw::c_ulonglong,
    pub flags: ::std::os::raw::c_uint,
    pub reserved: [::std::os::raw::c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union hipExternalMemoryHandleDesc_st__bindgen_ty_1 {
    pub fd: ::std::os::raw::c_int,
    pub win32: hipExternalMemoryHandleDesc_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciBufObject: *const ::std::os::raw::c_void,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalMemoryHandleDesc_st__bindgen_ty_1__bindgen_ty_1 {
    pub handle: *mut ::std::os::raw::c_void,
    pub name: *const ::std::os::raw::c_void,
}
impl Default for hipExternalMemoryHandleDesc_st__bindgen_ty_1__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hipExternalMemoryHandleDesc_st__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hipExternalMemoryHandleDesc_st {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hipExternalMemoryHandleDesc = hipExternalMemoryHandleDesc_st;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipExternalMemoryBufferDesc_st {
    pub offset: ::std::os::raw::c_ulonglong,
    pub size: ::std::os::raw::c_ulonglong,
    pub flags: ::std::os::raw::c_uint,
    pub reserved: [::std::os::raw::c_uint; 16usize],
}
pub type hipExternalMemoryBufferDesc = hipExternalMemoryBufferDesc_st;
pub type hipExternalMemory_t = *mut ::std::os::raw::c_void;
pub const hipExternalSemaphoreHandleTypeOpaqueFd: hipExternalSemaphoreHandleType_enum = 1;
pub const hipExternalSemaphoreHandleTypeOpaqueWin32: hipExternalSemaphoreHandleType_enum = 2;
pub const hipExternalSemaphoreHandleTypeOpaqueWin32Kmt: hipExternalSemaphoreHandleType_enum = 3;
pub const hipExternalSemaphoreHandleTypeD3D12Fence: hipExternalSemaphoreHandleType_enum = 4;
pub const hipExternalSemaphoreHandleTypeD3D11Fence: hipExternalSemaphoreHandleType_enum = 5;
pub const hipExternalSemaphoreHandleTypeNvSciSync: hipExternalSemaphoreHandleType_enum = 6;
pub const hipExternalSemaphoreHandleTypeKeyedMutex: hipExternalSemaphoreHandleType_enum = 7;
pub const hipExternalSemaphoreHandleTypeKeyedMutexKmt: hipExternalSemaphoreHandleType_enum = 8;
pub const hipExternalSemaphoreHandleTypeTimelineSemaphoreFd: hipExternalSemaphoreHandleType_enum = 9;
pub const hipExternalSemaphoreHandleTypeTimelineSemaphoreWin32: hipExternalSemaphoreHandleType_enum = 10;
pub type hipExternalSemaphoreHandleType_enum = ::std::os::raw::c_uint;
pub use self::hipExternalSemaphoreHandleType_enum as hipExternalSemaphoreHandleType;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalSemaphoreHandleDesc_st {
    pub type_: hipExternalSemaphoreHandleType,
    pub handle: hipExternalSemaphoreHandleDesc_st__bindgen_ty_1,
    pub flags: ::std::os::raw::c_uint,
    pub reserved: [::std::os::raw::c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union hipExternalSemaphoreHandleDesc_st__bindgen_ty_1 {
    pub fd: ::std::os::raw::c_int,
    pub win32: hipExternalSemaphoreHandleDesc_st__bindgen_ty_1__bindgen_ty_1,
    pub NvSciSyncObj: *const ::std::os::raw::c_void,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalSemaphoreHandleDesc_st__bindgen_ty_1__bindgen_ty_1 {
    pub handle: *mut ::std::os::raw::c_void,
    pub name: *const ::std::os::raw::c_void,
}
impl Default for hipExternalSemaphoreHandleDesc_st__bindgen_ty_1__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hipExternalSemaphoreHandleDesc_st__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hipExternalSemaphoreHandleDesc_st {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hipExternalSemaphoreHandleDesc = hipExternalSemaphoreHandleDesc_st;
pub type hipExternalSemaphore_t = *mut ::std::os::raw::c_void;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalSemaphoreSignalParams_st {
    pub params: hipExternalSemaphoreSignalParams_st__bindgen_ty_1,
    pub flags: ::std::os::raw::c_uint,
    pub reserved: [::std::os::raw::c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalSemaphoreSignalParams_st__bindgen_ty_1 {
    pub fence: hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_3,
    pub reserved: [::std::os::raw::c_uint; 12usize],
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_1 {
    pub value: ::std::os::raw::c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut ::std::os::raw::c_void,
    pub reserved: ::std::os::raw::c_ulonglong,
}
impl Default for hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_2 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipExternalSemaphoreSignalParams_st__bindgen_ty_1__bindgen_ty_3 {
    pub key: ::std::os::raw::c_ulonglong,
}
impl Default for hipExternalSemaphoreSignalParams_st__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hipExternalSemaphoreSignalParams_st {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hipExternalSemaphoreSignalParams = hipExternalSemaphoreSignalParams_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalSemaphoreWaitParams_st {
    pub params: hipExternalSemaphoreWaitParams_st__bindgen_ty_1,
    pub flags: ::std::os::raw::c_uint,
    pub reserved: [::std::os::raw::c_uint; 16usize],
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct hipExternalSemaphoreWaitParams_st__bindgen_ty_1 {
    pub fence: hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_1,
    pub nvSciSync: hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_2,
    pub keyedMutex: hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_3,
    pub reserved: [::std::os::raw::c_uint; 10usize],
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_1 {
    pub value: ::std::os::raw::c_ulonglong,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub union hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_2 {
    pub fence: *mut ::std::os::raw::c_void,
    pub reserved: ::std::os::raw::c_ulonglong,
}
impl Default for hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_2 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct hipExternalSemaphoreWaitParams_st__bindgen_ty_1__bindgen_ty_3 {
    pub key: ::std::os::raw::c_ulonglong,
    pub timeoutMs: ::std::os::raw::c_uint,
}
impl Default for hipExternalSemaphoreWaitParams_st__bindgen_ty_1 {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
impl Default for hipExternalSemaphoreWaitParams_st {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type hipExternalSemaphoreWaitParams = hipExternalSemaphoreWaitParams_st;
#[repr(C)]
#[derive(Debug)]
pub struct ihipGraph {
    _unused: [u8; 0],
}
pub type hipGraph_t = *mut ihipGraph;
#[repr(C)]
#[derive(Debug)]
pub struct hipGraphExec {
    _unused: [u8; 0],
}
pub type hipGraphExec_t = *mut hipGraphExec;
pub type hipHostFn_t = ::std::option::Option<unsafe extern "C" fn(userData: *mut ::std::os::raw::c_void)>;
pub const hipStreamCaptureModeGlobal: hipStreamCaptureMode = 0;
pub const hipStreamCaptureModeThreadLocal: hipStreamCaptureMode = 1;
pub const hipStreamCaptureModeRelaxed: hipStreamCaptureMode = 2;
pub type hipStreamCaptureMode = ::std::os::raw::c_uint;
pub const hipStreamCaptureStatusNone: hipStreamCaptureStatus = 0;
pub const hipStreamCaptureStatusActive: hipStreamCaptureStatus = 1;
pub const hipStreamCaptureStatusInvalidated: hipStreamCaptureStatus = 2;
pub type hipStreamCaptureStatus = ::std::os::raw::c_uint;
pub struct Api {
    __library: ::libloading::Library,
    pub hipInit: Result<unsafe extern "C" fn(flags: ::std::os::raw::c_uint) -> hipError_t, ::libloading::Error>,
    pub hipRuntimeGetVersion:
        Result<unsafe extern "C" fn(runtimeVersion: *mut ::std::os::raw::c_int) -> hipError_t, ::libloading::Error>,
    pub hipDeviceGetPCIBusId: Result<
        unsafe extern "C" fn(
            pciBusId: *mut ::std::os::raw::c_char,
            len: ::std::os::raw::c_int,
            device: ::std::os::raw::c_int,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipSetDevice: Result<unsafe extern "C" fn(deviceId: ::std::os::raw::c_int) -> hipError_t, ::libloading::Error>,
    pub hipGetDevice:
        Result<unsafe extern "C" fn(deviceId: *mut ::std::os::raw::c_int) -> hipError_t, ::libloading::Error>,
    pub hipGetDeviceCount:
        Result<unsafe extern "C" fn(count: *mut ::std::os::raw::c_int) -> hipError_t, ::libloading::Error>,
    pub hipGetDevicePropertiesR0600: Result<
        unsafe extern "C" fn(prop: *mut hipDeviceProp_tR0600, deviceId: ::std::os::raw::c_int) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipGetErrorName:
        Result<unsafe extern "C" fn(hip_error: hipError_t) -> *const ::std::os::raw::c_char, ::libloading::Error>,
    pub hipStreamCreateWithFlags: Result<
        unsafe extern "C" fn(stream: *mut hipStream_t, flags: ::std::os::raw::c_uint) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipStreamDestroy: Result<unsafe extern "C" fn(stream: hipStream_t) -> hipError_t, ::libloading::Error>,
    pub hipStreamQuery: Result<unsafe extern "C" fn(stream: hipStream_t) -> hipError_t, ::libloading::Error>,
    pub hipStreamWaitEvent: Result<
        unsafe extern "C" fn(stream: hipStream_t, event: hipEvent_t, flags: ::std::os::raw::c_uint) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipEventCreateWithFlags: Result<
        unsafe extern "C" fn(event: *mut hipEvent_t, flags: ::std::os::raw::c_uint) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipEventRecord:
        Result<unsafe extern "C" fn(event: hipEvent_t, stream: hipStream_t) -> hipError_t, ::libloading::Error>,
    pub hipEventDestroy: Result<unsafe extern "C" fn(event: hipEvent_t) -> hipError_t, ::libloading::Error>,
    pub hipEventElapsedTime: Result<
        unsafe extern "C" fn(ms: *mut f32, start: hipEvent_t, stop: hipEvent_t) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipEventQuery: Result<unsafe extern "C" fn(event: hipEvent_t) -> hipError_t, ::libloading::Error>,
    pub hipPointerGetAttribute: Result<
        unsafe extern "C" fn(
            data: *mut ::std::os::raw::c_void,
            attribute: hipPointer_attribute,
            ptr: hipDeviceptr_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipImportExternalSemaphore: Result<
        unsafe extern "C" fn(
            extSem_out: *mut hipExternalSemaphore_t,
            semHandleDesc: *const hipExternalSemaphoreHandleDesc,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipSignalExternalSemaphoresAsync: Result<
        unsafe extern "C" fn(
            extSemArray: *const hipExternalSemaphore_t,
            paramsArray: *const hipExternalSemaphoreSignalParams,
            numExtSems: ::std::os::raw::c_uint,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipWaitExternalSemaphoresAsync: Result<
        unsafe extern "C" fn(
            extSemArray: *const hipExternalSemaphore_t,
            paramsArray: *const hipExternalSemaphoreWaitParams,
            numExtSems: ::std::os::raw::c_uint,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipDestroyExternalSemaphore:
        Result<unsafe extern "C" fn(extSem: hipExternalSemaphore_t) -> hipError_t, ::libloading::Error>,
    pub hipImportExternalMemory: Result<
        unsafe extern "C" fn(
            extMem_out: *mut hipExternalMemory_t,
            memHandleDesc: *const hipExternalMemoryHandleDesc,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipExternalMemoryGetMappedBuffer: Result<
        unsafe extern "C" fn(
            devPtr: *mut *mut ::std::os::raw::c_void,
            extMem: hipExternalMemory_t,
            bufferDesc: *const hipExternalMemoryBufferDesc,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipDestroyExternalMemory:
        Result<unsafe extern "C" fn(extMem: hipExternalMemory_t) -> hipError_t, ::libloading::Error>,
    pub hipMalloc: Result<
        unsafe extern "C" fn(ptr: *mut *mut ::std::os::raw::c_void, size: usize) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipHostMalloc: Result<
        unsafe extern "C" fn(
            ptr: *mut *mut ::std::os::raw::c_void,
            size: usize,
            flags: ::std::os::raw::c_uint,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMallocManaged: Result<
        unsafe extern "C" fn(
            dev_ptr: *mut *mut ::std::os::raw::c_void,
            size: usize,
            flags: ::std::os::raw::c_uint,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMemPrefetchAsync: Result<
        unsafe extern "C" fn(
            dev_ptr: *const ::std::os::raw::c_void,
            count: usize,
            device: ::std::os::raw::c_int,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipFree: Result<unsafe extern "C" fn(ptr: *mut ::std::os::raw::c_void) -> hipError_t, ::libloading::Error>,
    pub hipHostFree: Result<unsafe extern "C" fn(ptr: *mut ::std::os::raw::c_void) -> hipError_t, ::libloading::Error>,
    pub hipModuleGetGlobal: Result<
        unsafe extern "C" fn(
            dptr: *mut hipDeviceptr_t,
            bytes: *mut usize,
            hmod: hipModule_t,
            name: *const ::std::os::raw::c_char,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMemcpyAsync: Result<
        unsafe extern "C" fn(
            dst: *mut ::std::os::raw::c_void,
            src: *const ::std::os::raw::c_void,
            sizeBytes: usize,
            kind: hipMemcpyKind,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMemsetD8Async: Result<
        unsafe extern "C" fn(
            dest: hipDeviceptr_t,
            value: ::std::os::raw::c_uchar,
            count: usize,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMemsetD16Async: Result<
        unsafe extern "C" fn(
            dest: hipDeviceptr_t,
            value: ::std::os::raw::c_ushort,
            count: usize,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMemsetD32Async: Result<
        unsafe extern "C" fn(
            dst: hipDeviceptr_t,
            value: ::std::os::raw::c_int,
            count: usize,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipMemGetInfo:
        Result<unsafe extern "C" fn(free: *mut usize, total: *mut usize) -> hipError_t, ::libloading::Error>,
    pub hipMemcpy2DAsync: Result<
        unsafe extern "C" fn(
            dst: *mut ::std::os::raw::c_void,
            dpitch: usize,
            src: *const ::std::os::raw::c_void,
            spitch: usize,
            width: usize,
            height: usize,
            kind: hipMemcpyKind,
            stream: hipStream_t,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipModuleUnload: Result<unsafe extern "C" fn(module: hipModule_t) -> hipError_t, ::libloading::Error>,
    pub hipModuleGetFunction: Result<
        unsafe extern "C" fn(
            function: *mut hipFunction_t,
            module: hipModule_t,
            kname: *const ::std::os::raw::c_char,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipModuleLoadData: Result<
        unsafe extern "C" fn(module: *mut hipModule_t, image: *const ::std::os::raw::c_void) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipModuleLaunchKernel: Result<
        unsafe extern "C" fn(
            f: hipFunction_t,
            gridDimX: ::std::os::raw::c_uint,
            gridDimY: ::std::os::raw::c_uint,
            gridDimZ: ::std::os::raw::c_uint,
            blockDimX: ::std::os::raw::c_uint,
            blockDimY: ::std::os::raw::c_uint,
            blockDimZ: ::std::os::raw::c_uint,
            sharedMemBytes: ::std::os::raw::c_uint,
            stream: hipStream_t,
            kernelParams: *mut *mut ::std::os::raw::c_void,
            extra: *mut *mut ::std::os::raw::c_void,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipModuleLaunchCooperativeKernel: Result<
        unsafe extern "C" fn(
            f: hipFunction_t,
            gridDimX: ::std::os::raw::c_uint,
            gridDimY: ::std::os::raw::c_uint,
            gridDimZ: ::std::os::raw::c_uint,
            blockDimX: ::std::os::raw::c_uint,
            blockDimY: ::std::os::raw::c_uint,
            blockDimZ: ::std::os::raw::c_uint,
            sharedMemBytes: ::std::os::raw::c_uint,
            stream: hipStream_t,
            kernelParams: *mut *mut ::std::os::raw::c_void,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipLaunchHostFunc: Result<
        unsafe extern "C" fn(
            stream: hipStream_t,
            fn_: hipHostFn_t,
            userData: *mut ::std::os::raw::c_void,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipStreamBeginCapture: Result<
        unsafe extern "C" fn(stream: hipStream_t, mode: hipStreamCaptureMode) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipStreamEndCapture:
        Result<unsafe extern "C" fn(stream: hipStream_t, pGraph: *mut hipGraph_t) -> hipError_t, ::libloading::Error>,
    pub hipStreamIsCapturing: Result<
        unsafe extern "C" fn(stream: hipStream_t, pCaptureStatus: *mut hipStreamCaptureStatus) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipThreadExchangeStreamCaptureMode:
        Result<unsafe extern "C" fn(mode: *mut hipStreamCaptureMode) -> hipError_t, ::libloading::Error>,
    pub hipGraphDestroy: Result<unsafe extern "C" fn(graph: hipGraph_t) -> hipError_t, ::libloading::Error>,
    pub hipGraphInstantiateWithFlags: Result<
        unsafe extern "C" fn(
            pGraphExec: *mut hipGraphExec_t,
            graph: hipGraph_t,
            flags: ::std::os::raw::c_ulonglong,
        ) -> hipError_t,
        ::libloading::Error,
    >,
    pub hipGraphLaunch:
        Result<unsafe extern "C" fn(graphExec: hipGraphExec_t, stream: hipStream_t) -> hipError_t, ::libloading::Error>,
    pub hipGraphExecDestroy: Result<unsafe extern "C" fn(graphExec: hipGraphExec_t) -> hipError_t, ::libloading::Error>,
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
        let hipInit = unsafe { __library.get(b"hipInit\0") }.map(|sym| *sym);
        let hipRuntimeGetVersion = unsafe { __library.get(b"hipRuntimeGetVersion\0") }.map(|sym| *sym);
        let hipDeviceGetPCIBusId = unsafe { __library.get(b"hipDeviceGetPCIBusId\0") }.map(|sym| *sym);
        let hipSetDevice = unsafe { __library.get(b"hipSetDevice\0") }.map(|sym| *sym);
        let hipGetDevice = unsafe { __library.get(b"hipGetDevice\0") }.map(|sym| *sym);
        let hipGetDeviceCount = unsafe { __library.get(b"hipGetDeviceCount\0") }.map(|sym| *sym);
        let hipGetDevicePropertiesR0600 = unsafe { __library.get(b"hipGetDevicePropertiesR0600\0") }.map(|sym| *sym);
        let hipGetErrorName = unsafe { __library.get(b"hipGetErrorName\0") }.map(|sym| *sym);
        let hipStreamCreateWithFlags = unsafe { __library.get(b"hipStreamCreateWithFlags\0") }.map(|sym| *sym);
        let hipStreamDestroy = unsafe { __library.get(b"hipStreamDestroy\0") }.map(|sym| *sym);
        let hipStreamQuery = unsafe { __library.get(b"hipStreamQuery\0") }.map(|sym| *sym);
        let hipStreamWaitEvent = unsafe { __library.get(b"hipStreamWaitEvent\0") }.map(|sym| *sym);
        let hipEventCreateWithFlags = unsafe { __library.get(b"hipEventCreateWithFlags\0") }.map(|sym| *sym);
        let hipEventRecord = unsafe { __library.get(b"hipEventRecord\0") }.map(|sym| *sym);
        let hipEventDestroy = unsafe { __library.get(b"hipEventDestroy\0") }.map(|sym| *sym);
        let hipEventElapsedTime = unsafe { __library.get(b"hipEventElapsedTime\0") }.map(|sym| *sym);
        let hipEventQuery = unsafe { __library.get(b"hipEventQuery\0") }.map(|sym| *sym);
        let hipPointerGetAttribute = unsafe { __library.get(b"hipPointerGetAttribute\0") }.map(|sym| *sym);
        let hipImportExternalSemaphore = unsafe { __library.get(b"hipImportExternalSemaphore\0") }.map(|sym| *sym);
        let hipSignalExternalSemaphoresAsync =
            unsafe { __library.get(b"hipSignalExternalSemaphoresAsync\0") }.map(|sym| *sym);
        let hipWaitExternalSemaphoresAsync =
            unsafe { __library.get(b"hipWaitExternalSemaphoresAsync\0") }.map(|sym| *sym);
        let hipDestroyExternalSemaphore = unsafe { __library.get(b"hipDestroyExternalSemaphore\0") }.map(|sym| *sym);
        let hipImportExternalMemory = unsafe { __library.get(b"hipImportExternalMemory\0") }.map(|sym| *sym);
        let hipExternalMemoryGetMappedBuffer =
            unsafe { __library.get(b"hipExternalMemoryGetMappedBuffer\0") }.map(|sym| *sym);
        let hipDestroyExternalMemory = unsafe { __library.get(b"hipDestroyExternalMemory\0") }.map(|sym| *sym);
        let hipMalloc = unsafe { __library.get(b"hipMalloc\0") }.map(|sym| *sym);
        let hipHostMalloc = unsafe { __library.get(b"hipHostMalloc\0") }.map(|sym| *sym);
        let hipMallocManaged = unsafe { __library.get(b"hipMallocManaged\0") }.map(|sym| *sym);
        let hipMemPrefetchAsync = unsafe { __library.get(b"hipMemPrefetchAsync\0") }.map(|sym| *sym);
        let hipFree = unsafe { __library.get(b"hipFree\0") }.map(|sym| *sym);
        let hipHostFree = unsafe { __library.get(b"hipHostFree\0") }.map(|sym| *sym);
        let hipModuleGetGlobal = unsafe { __library.get(b"hipModuleGetGlobal\0") }.map(|sym| *sym);
        let hipMemcpyAsync = unsafe { __library.get(b"hipMemcpyAsync\0") }.map(|sym| *sym);
        let hipMemsetD8Async = unsafe { __library.get(b"hipMemsetD8Async\0") }.map(|sym| *sym);
        let hipMemsetD16Async = unsafe { __library.get(b"hipMemsetD16Async\0") }.map(|sym| *sym);
        let hipMemsetD32Async = unsafe { __library.get(b"hipMemsetD32Async\0") }.map(|sym| *sym);
        let hipMemGetInfo = unsafe { __library.get(b"hipMemGetInfo\0") }.map(|sym| *sym);
        let hipMemcpy2DAsync = unsafe { __library.get(b"hipMemcpy2DAsync\0") }.map(|sym| *sym);
        let hipModuleUnload = unsafe { __library.get(b"hipModuleUnload\0") }.map(|sym| *sym);
        let hipModuleGetFunction = unsafe { __library.get(b"hipModuleGetFunction\0") }.map(|sym| *sym);
        let hipModuleLoadData = unsafe { __library.get(b"hipModuleLoadData\0") }.map(|sym| *sym);
        let hipModuleLaunchKernel = unsafe { __library.get(b"hipModuleLaunchKernel\0") }.map(|sym| *sym);
        let hipModuleLaunchCooperativeKernel =
            unsafe { __library.get(b"hipModuleLaunchCooperativeKernel\0") }.map(|sym| *sym);
        let hipLaunchHostFunc = unsafe { __library.get(b"hipLaunchHostFunc\0") }.map(|sym| *sym);
        let hipStreamBeginCapture = unsafe { __library.get(b"hipStreamBeginCapture\0") }.map(|sym| *sym);
        let hipStreamEndCapture = unsafe { __library.get(b"hipStreamEndCapture\0") }.map(|sym| *sym);
        let hipStreamIsCapturing = unsafe { __library.get(b"hipStreamIsCapturing\0") }.map(|sym| *sym);
        let hipThreadExchangeStreamCaptureMode =
            unsafe { __library.get(b"hipThreadExchangeStreamCaptureMode\0") }.map(|sym| *sym);
        let hipGraphDestroy = unsafe { __library.get(b"hipGraphDestroy\0") }.map(|sym| *sym);
        let hipGraphInstantiateWithFlags = unsafe { __library.get(b"hipGraphInstantiateWithFlags\0") }.map(|sym| *sym);
        let hipGraphLaunch = unsafe { __library.get(b"hipGraphLaunch\0") }.map(|sym| *sym);
        let hipGraphExecDestroy = unsafe { __library.get(b"hipGraphExecDestroy\0") }.map(|sym| *sym);
        Ok(Api {
            __library,
            hipInit,
            hipRuntimeGetVersion,
            hipDeviceGetPCIBusId,
            hipSetDevice,
            hipGetDevice,
            hipGetDeviceCount,
            hipGetDevicePropertiesR0600,
            hipGetErrorName,
            hipStreamCreateWithFlags,
            hipStreamDestroy,
            hipStreamQuery,
            hipStreamWaitEvent,
            hipEventCreateWithFlags,
            hipEventRecord,
            hipEventDestroy,
            hipEventElapsedTime,
            hipEventQuery,
            hipPointerGetAttribute,
            hipImportExternalSemaphore,
            hipSignalExternalSemaphoresAsync,
            hipWaitExternalSemaphoresAsync,
            hipDestroyExternalSemaphore,
            hipImportExternalMemory,
            hipExternalMemoryGetMappedBuffer,
            hipDestroyExternalMemory,
            hipMalloc,
            hipHostMalloc,
            hipMallocManaged,
            hipMemPrefetchAsync,
            hipFree,
            hipHostFree,
            hipModuleGetGlobal,
            hipMemcpyAsync,
            hipMemsetD8Async,
            hipMemsetD16Async,
            hipMemsetD32Async,
            hipMemGetInfo,
            hipMemcpy2DAsync,
            hipModuleUnload,
            hipModuleGetFunction,
            hipModuleLoadData,
            hipModuleLaunchKernel,
            hipModuleLaunchCooperativeKernel,
            hipLaunchHostFunc,
            hipStreamBeginCapture,
            hipStreamEndCapture,
            hipStreamIsCapturing,
            hipThreadExchangeStreamCaptureMode,
            hipGraphDestroy,
            hipGraphInstantiateWithFlags,
            hipGraphLaunch,
            hipGraphExecDestroy,
        })
    }
}
