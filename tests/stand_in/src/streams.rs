//! Streams, each a thread that runs a little late, and the events and graphs that go on them.

use std::ffi::{c_uint, c_ulonglong, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, RwLock, mpsc};
use std::time::{Duration, Instant};

use rocmrc::hip::sys::{
    hipError_t, hipEvent_t, hipGraph_t, hipGraphExec_t, hipHostFn_t, hipStream_t, hipStreamCaptureMode,
    hipStreamCaptureStatus,
};

use crate::faults::{ON_A_STREAM, device_is_lost};
use crate::habits::habit;
use crate::objects::{self, create, destroy, get};
use crate::{devices, export, require};

type Work = Arc<dyn Fn() + Send + Sync>;
type Task = Box<dyn FnOnce() + Send>;

struct Stream {
    bus: u32,
    inbox: mpsc::Sender<Task>,
    /// How many pieces of work have been queued, and how many have run.
    queued: AtomicUsize,
    finished: Arc<AtomicUsize>,
    capture: Mutex<Option<Vec<Work>>>,
}

impl Stream {
    fn is_busy(&self) -> bool {
        self.finished.load(SeqCst) < self.queued.load(SeqCst)
    }
}

struct Event {
    bus: u32,
    timed: bool,
    /// When the stream passed its latest recording.
    mark: Mutex<Option<Arc<OnceLock<Instant>>>>,
    /// The stream of that recording.
    stream: AtomicUsize,
}

struct Graph(Vec<Work>);
struct GraphInstance(Vec<Work>);

/// Each stream reads this while it runs a piece of work.
static RUNNING: RwLock<()> = RwLock::new(());

/// A lost device has stopped by the time that a call says so.
pub fn let_running_work_end() {
    drop(device_is_lost().then(|| RUNNING.write()));
}

/// Both vendors' frees wait for every stream. That hides memory that is freed too soon, so it is done only on request.
pub fn wait_before_freeing() {
    while habit("frees-wait").is_some() && !device_is_lost() && objects::any(Stream::is_busy) {
        std::thread::sleep(Duration::from_micros(100));
    }
}

pub fn any_is_capturing() -> bool {
    objects::any(|stream: &Stream| stream.capture.lock().unwrap().is_some())
}

fn run(inbox: mpsc::Receiver<Task>) {
    ON_A_STREAM.set(true);
    while let Ok(first) = inbox.recv() {
        // Late, so that a caller who forgets to wait gets there first.
        std::thread::sleep(Duration::from_micros(200));
        for work in [first].into_iter().chain(inbox.try_iter()) {
            let _running = RUNNING.read();
            if !device_is_lost() {
                work();
            }
        }
    }
}

pub fn queue(stream: hipStream_t, work: impl Fn() + Send + Sync + 'static) {
    let stream = get::<Stream>(stream);
    devices::require_current(stream.bus, "a stream");
    if let Some(graph) = &mut *stream.capture.lock().unwrap() {
        return graph.push(Arc::new(work));
    }
    let finished = stream.finished.clone();
    stream.queued.fetch_add(1, SeqCst);
    let counted = move || {
        work();
        drop(work);
        finished.fetch_add(1, SeqCst);
    };
    stream.inbox.send(Box::new(counted)).unwrap();
}

fn time_of(event: hipEvent_t) -> Option<Instant> {
    get::<Event>(event).mark.lock().unwrap().as_ref()?.get().copied()
}

/// HIP reads an event's stream, and so that must still be there. CUDA does not.
fn read_stream_of(event: hipEvent_t) {
    let stream = get::<Event>(event).stream.load(SeqCst);
    if stream != 0 && !crate::cuda::is_playing() {
        get::<Stream>(stream as hipStream_t);
    }
}

export! {
    rocmrc::hip -> hipError_t;

    fn hipStreamCreateWithFlags(stream: *mut hipStream_t, flags: c_uint) {
        require!(flags <= 1, "{flags} are not a stream's flags");
        let (bus, (inbox, received)) = (devices::current(), mpsc::channel());
        *stream = create(Stream { bus, inbox, queued: 0.into(), finished: Arc::default(), capture: None.into() });
        std::thread::spawn(move || run(received));
    }

    fn hipStreamDestroy(stream: hipStream_t) {
        destroy::<Stream>(stream);
    }

    fn hipStreamQuery(stream: hipStream_t) {
        let stream = get::<Stream>(stream);
        require!(stream.capture.lock().unwrap().is_none(), "a query spoils a capture");
        if stream.is_busy() {
            return hipError_t::hipErrorNotReady;
        }
    }

    fn hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint) {
        require!(flags == 0, "a wait takes no flags");
        read_stream_of(event);
        let mark = get::<Event>(event).mark.lock().unwrap().clone();
        queue(stream, move || {
            while mark.as_ref().is_some_and(|mark| mark.get().is_none()) && !device_is_lost() {
                std::thread::sleep(Duration::from_micros(100));
            }
        });
    }

    fn hipLaunchHostFunc(stream: hipStream_t, function: hipHostFn_t, data: *mut c_void) {
        let (function, data) = (function.unwrap(), data as usize);
        queue(stream, move || function(data as *mut c_void));
    }

    fn hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint) {
        require!(flags <= 3, "{flags} are not an event's flags");
        *event = create(Event { bus: devices::current(), timed: flags & 2 == 0, mark: None.into(), stream: 0.into() });
    }

    fn hipEventDestroy(event: hipEvent_t) {
        destroy::<Event>(event);
    }

    fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) {
        get::<Event>(event).stream.store(stream as usize, SeqCst);
        let (event, stream, mark) = (get::<Event>(event), get::<Stream>(stream), Arc::new(OnceLock::new()));
        require!(event.bus == stream.bus, "an event was recorded on another device's stream");
        *event.mark.lock().unwrap() = Some(mark.clone());
        // It is not counted as work, so that whoever sees it set finds the stream idle.
        stream.inbox.send(Box::new(move || _ = mark.set(Instant::now()))).unwrap();
    }

    fn hipStreamIsCapturing(stream: hipStream_t, to: *mut hipStreamCaptureStatus) {
        *to = match get::<Stream>(stream).capture.lock().unwrap().is_some() {
            true => hipStreamCaptureStatus::hipStreamCaptureStatusActive,
            false => hipStreamCaptureStatus::hipStreamCaptureStatusNone,
        };
    }

    fn hipThreadExchangeStreamCaptureMode(_mode: *mut hipStreamCaptureMode) {}

    fn hipEventSynchronize(event: hipEvent_t) {
        while hipEventQuery(event) == hipError_t::hipErrorNotReady {
            std::thread::yield_now();
        }
    }

    fn hipStreamSynchronize(stream: hipStream_t) {
        while hipStreamQuery(stream) == hipError_t::hipErrorNotReady {
            std::thread::yield_now();
        }
    }

    fn hipEventQuery(event: hipEvent_t) {
        read_stream_of(event);
        if get::<Event>(event).mark.lock().unwrap().is_some() && time_of(event).is_none() {
            return hipError_t::hipErrorNotReady;
        }
    }

    fn hipEventElapsedTime(milliseconds: *mut f32, start: hipEvent_t, end: hipEvent_t) {
        require!(get::<Event>(start).timed && get::<Event>(end).timed, "an event without timing has no time");
        let (Some(start), Some(end)) = (time_of(start), time_of(end)) else { return hipError_t::hipErrorNotReady };
        *milliseconds = 1e3 * ((end - start).as_secs_f32() - (start - end).as_secs_f32());
        *milliseconds *= habit("clock-rate").map_or(1.0, |rate| rate.parse().unwrap());
    }

    fn hipStreamBeginCapture(stream: hipStream_t, _mode: hipStreamCaptureMode) {
        require!(get::<Stream>(stream).capture.lock().unwrap().replace(vec![]).is_none(), "it is capturing already");
    }

    fn hipStreamEndCapture(stream: hipStream_t, graph: *mut hipGraph_t) {
        *graph = create(Graph(get::<Stream>(stream).capture.lock().unwrap().take().unwrap()));
    }

    fn hipGraphInstantiateWithFlags(instance: *mut hipGraphExec_t, graph: hipGraph_t, _flags: c_ulonglong) {
        *instance = create(GraphInstance(get::<Graph>(graph).0.clone()));
    }

    fn hipGraphLaunch(instance: hipGraphExec_t, stream: hipStream_t) {
        let instance = instance as usize;
        queue(stream, move || get::<GraphInstance>(instance as hipGraphExec_t).0.iter().for_each(|work| work()));
    }

    fn hipGraphDestroy(graph: hipGraph_t) {
        destroy::<Graph>(graph);
    }

    fn hipGraphExecDestroy(instance: hipGraphExec_t) {
        destroy::<GraphInstance>(instance);
    }
}
