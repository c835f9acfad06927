//! Matmuls against f64 on the host, over seeded random problems.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use vkhip::ErrorKind::{InvalidArgument, Unsupported};
use vkhip::half::{bf16, f16};
use vkhip::hip::blas::{Activation, DataType, Element, Engine, Layout, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Backend, Buffer, Graph, Stream};

use crate::support::{assert_refused, cannot_run, gpu_stream, on_gpu, pause, stream};

/// A batch of random matrices with gaps between their rows, and between each other.
struct Operand<T> {
    layout: Layout,
    offset: usize,
    values: Vec<T>,
    buffer: Buffer<T>,
}

impl<T: Element> Operand<T> {
    /// An input may be transposed or broadcast.
    fn new(rng: &mut Rng, stream: &Stream, shape: [usize; 2], batch: usize, is_input: bool, aligned: bool) -> Self {
        let layout = if is_input && rng.bool() { Layout::TRANSPOSED } else { Layout::PACKED };
        let [rows, columns] = if layout.transposed { [shape[1], shape[0]] } else { shape };
        let mut gap = || if aligned { 8 * rng.usize(..2) } else { rng.usize(..4) };
        let (ld, offset) = (columns + gap(), gap());
        let stride = rows * ld + gap();
        let stride = if is_input && rng.usize(..3) == 0 { 0 } else { stride };
        let values: Vec<_> =
            (0..offset + stride * batch + rows * ld).map(|_| T::from_f32(2.0 * rng.f32() - 1.0)).collect();
        let buffer = Buffer::from_slice(stream, &values).unwrap();
        Self { layout: layout.with_ld(ld).with_batch_stride(stride), offset, values, buffer }
    }

    fn position(&self, index: usize, y: usize, x: usize) -> usize {
        let (row, column) = if self.layout.transposed { (x, y) } else { (y, x) };
        self.offset + index * self.layout.batch_stride_elements.unwrap() + row * self.layout.ld.unwrap() + column
    }

    fn at(&self, index: usize, y: usize, x: usize) -> f64 {
        self.values[self.position(index, y, x)].to_f32().into()
    }

    fn slice(&self) -> vkhip::hip::Slice<'_, T> {
        self.buffer.slice(self.offset..).unwrap()
    }
}

/// Checks one random problem, and says which engine computed it.
fn matches_f64<I: Element, O: Element, B: Element>(
    stream: &Stream,
    seed: u64,
    tf32: bool,
    engine: Option<Engine>,
) -> Engine {
    let rng = &mut Rng::with_seed(seed);
    let aligned = rng.bool();
    let [m, n, k] = [(); 3].map(|()| match rng.usize(..12) {
        0 => 0,
        _ if aligned => 8 * rng.usize(1..20),
        1 => 1,
        2..5 => rng.usize(120..140),
        _ => rng.usize(2..40),
    });
    let batch = [1, 1, 1, 1, 2, 3, 3, 0][rng.usize(..8)];
    let (a, b) = (
        Operand::<I>::new(rng, stream, [m, k], batch, true, aligned),
        Operand::<I>::new(rng, stream, [k, n], batch, true, aligned),
    );
    let (c, bias) = (
        Operand::<O>::new(rng, stream, [m, n], batch, false, aligned),
        Operand::<B>::new(rng, stream, [1, n], 1, false, aligned),
    );
    let (alpha, beta, biased) = ([1.0, -0.75][rng.usize(..2)], [0.0, 1.0, 0.5][rng.usize(..3)], rng.usize(..3) == 0);
    let activation = [Activation::None, Activation::None, Activation::Relu, Activation::Gelu][rng.usize(..4)];

    let desc =
        MatmulDesc::new(m, n, k).batch(batch).a(a.layout).b(b.layout).c(c.layout).activation(activation).tf32(tf32);
    let desc = desc.engine(engine).alignment(if aligned { 16 } else { 1 });
    let operands = Operands::new(a.slice(), b.slice(), c.slice()).alpha(alpha).beta(beta);
    let (desc, operands) = if biased { (desc.bias(B::TYPE), operands.bias(bias.slice())) } else { (desc, operands) };
    let matmul = Matmul::<I, O>::new(stream, &desc).unwrap_or_else(|error| panic!("seed {seed}: {desc:?}: {error}"));
    // A fallback may be for want of an algorithm. A wrong product would more likely be our fault than the vendor's.
    assert!(
        matmul.fallback_reason().is_none_or(|reason| reason.kind() == Unsupported),
        "seed {seed}: {:?} for {desc:?}",
        matmul.fallback_reason()
    );
    matmul.run(stream, operands).unwrap();

    let (got, mut untouched) = (stream.download(&c.buffer).unwrap(), vec![true; c.values.len()]);
    for (index, y, x) in (0..batch).flat_map(|index| (0..m).flat_map(move |y| (0..n).map(move |x| (index, y, x)))) {
        let terms = || (0..k).map(|i| a.at(index, y, i) * b.at(index, i, x));
        let sum = f64::from(alpha) * terms().sum::<f64>()
            + f64::from(beta) * c.at(index, y, x)
            + if biased { bias.at(0, 0, x) } else { 0.0 };
        let expected = match activation {
            Activation::Relu => sum.max(0.0),
            Activation::Gelu => {
                0.5 * sum * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (sum + 0.044715 * sum.powi(3))).tanh())
            }
            _ => sum,
        };
        let rounding = match O::TYPE {
            DataType::F16 => 2f64.powi(-10),
            DataType::Bf16 => 2f64.powi(-7),
            _ => 0.0,
        };
        // A library may round before it applies its epilogue, and its GELU uses a fast tanh.
        let tolerance = (if tf32 { 2e-3 } else { 1e-6 }) * (1.0 + terms().map(f64::abs).sum::<f64>())
            + rounding * (sum.abs() + 2.0)
            + if activation == Activation::Gelu { 1e-3 * (1.0 + sum.abs()) } else { 0.0 };
        let position = c.position(index, y, x);
        let got = f64::from(got[position].to_f32());
        assert!(
            (got - expected).abs() <= tolerance,
            "seed {seed}: {got} for {expected} at {index}, {y}, {x} of {desc:?}"
        );
        untouched[position] = false;
    }
    for (position, _) in untouched.iter().enumerate().filter(|(_, untouched)| **untouched) {
        assert_eq!(got[position].to_f32(), c.values[position].to_f32(), "seed {seed}: a gap of C was written");
    }
    matmul.engine()
}

fn every_precision(stream: &Stream, rounds: u64, engine: Option<Engine>) -> Vec<Engine> {
    let check = |seed: u64| match seed % 7 {
        0 => matches_f64::<f32, f32, f32>(stream, seed, false, engine),
        1 => matches_f64::<f32, f32, f32>(stream, seed, true, engine),
        2 => matches_f64::<f16, f32, f32>(stream, seed, false, engine),
        3 => matches_f64::<f16, f16, f16>(stream, seed, false, engine),
        4 => matches_f64::<bf16, f32, f32>(stream, seed, false, engine),
        5 => matches_f64::<bf16, bf16, bf16>(stream, seed, false, engine),
        _ => matches_f64::<f16, f32, f16>(stream, seed, false, engine),
    };
    // Every seed runs, so that one run shows what the failures have in common.
    let passed: Vec<_> =
        (0..7 * rounds).filter_map(|seed| catch_unwind(AssertUnwindSafe(|| check(seed))).ok()).collect();
    assert_eq!(passed.len() as u64, 7 * rounds, "some problems failed; each is above");
    passed
}

/// `src/hip/blas/tile.rs` tests that these shapes choose the five tiles.
#[test]
#[ignore = "needs a GPU"]
fn each_tile_of_the_builtin_kernel_is_exact_in_each_layout() {
    let stream = gpu_stream();
    let (rng, k) = (&mut Rng::with_seed(1), 20);
    for [m, n, batch] in [[128, 127, 128], [128, 63, 128], [64, 95, 128], [80, 127, 128], [63, 64, 1]] {
        let [a, b] = [m * k, k * n].map(|len| Vec::from_iter((0..len).map(|_| f32::from(rng.i8(..)))));
        let inputs = [&a, &b].map(|values| Buffer::from_slice(&stream, values).unwrap());
        for transposed in [[false, false], [true, false], [false, true]] {
            let [of_a, of_b] =
                transposed.map(|is| if is { Layout::TRANSPOSED } else { Layout::PACKED }.with_batch_stride(0));
            let desc = MatmulDesc::new(m, n, k).batch(batch).a(of_a).b(of_b).engine(Engine::Builtin);
            let c = Buffer::new(stream.device(), batch * m * n).unwrap();
            Matmul::<f32>::new(&stream, &desc)
                .unwrap()
                .run(&stream, Operands::new(&inputs[0], &inputs[1], &c))
                .unwrap();
            let term = |y, x, i| {
                a[if transposed[0] { i * m + y } else { y * k + i }]
                    * b[if transposed[1] { x * k + i } else { i * n + x }]
            };
            let exact = Vec::from_iter((0..m * n).map(|cell| (0..k).map(|i| term(cell / n, cell % n, i)).sum::<f32>()));
            assert!(stream.download(&c).unwrap() == exact.repeat(batch), "{desc:?}");
        }
    }
}

#[test]
fn random_matmuls_match_f64() {
    let stream = stream();
    match stream.device().matmul_library() {
        Err(error) if error.kind() == Unsupported => return cannot_run(error.cause()),
        library => _ = library.expect("this test needs the matmul library"),
    }
    let engines = every_precision(&stream, 40, None);
    let by_library = engines.iter().filter(|&&engine| engine == Engine::Library).count();
    assert!(2 * by_library > engines.len(), "the library computed only {by_library} of {}", engines.len());
}

#[test]
#[ignore = "needs a GPU"]
fn the_builtin_kernel_matches_f64() {
    assert!(every_precision(&gpu_stream(), 3, Some(Engine::Builtin)).contains(&Engine::Builtin));
}

#[test]
fn one_plan_runs_on_two_streams_and_in_a_graph_at_once() {
    let first = stream();
    let (device, second) = (first.device(), Stream::new(first.device()).unwrap());
    let ones = Buffer::from_slice(&first, &[1f32; 64 * 64]).unwrap();
    let products = [(); 3].map(|()| Buffer::<f32>::new(device, 64 * 64).unwrap());
    let matmul = Matmul::<f32>::new(&first, &MatmulDesc::new(64, 64, 64)).unwrap();
    let run = |stream: &Stream, index: usize| {
        matmul.run(stream, Operands::new(&ones, &ones, &products[index]).alpha(index as f32 + 1.0))
    };
    let graph = Graph::capture(device, |capturing| run(capturing, 2)).unwrap();
    pause(&first, 100);
    run(&first, 0).unwrap();
    run(&second, 1).unwrap();
    graph.launch(&second).unwrap();
    second.synchronize().unwrap();
    for (product, expected) in products.iter().zip([64.0, 128.0, 192.0]) {
        assert_eq!(first.download(product).unwrap(), [expected; 64 * 64]);
    }
}

#[test]
fn with_beta_zero_the_old_c_is_not_read() {
    let stream = stream();
    let (ones, c) =
        (Buffer::from_slice(&stream, &[1f32; 16]).unwrap(), Buffer::from_slice(&stream, &[f32::NAN; 16]).unwrap());
    Matmul::<f32>::new(&stream, &MatmulDesc::new(4, 4, 4))
        .unwrap()
        .run(&stream, Operands::new(&ones, &ones, &c))
        .unwrap();
    assert_eq!(stream.download(&c).unwrap(), [4.0; 16]);
}

#[test]
fn operands_that_do_not_fit_the_plan_are_refused() {
    let stream = stream();
    let [a, b, c] = [(); 3].map(|()| Buffer::from_slice(&stream, &[1f32; 24]).unwrap());
    let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(4, 5, 4)).unwrap();
    let refused = |operands, words| assert_refused(matmul.run(&stream, operands), InvalidArgument, words);
    refused(Operands::new(a.slice(..15).unwrap(), &b, &c), "A has 15 elements, and the plan needs 16");
    refused(Operands::new(&a, b.slice(..19).unwrap(), &c), "B has 19");
    refused(Operands::new(&a, &b, c.slice(8..).unwrap()), "C has 16");
    refused(Operands::new(&a, &b, c.slice(1..).unwrap()), "multiple of 16 bytes");
    refused(Operands::new(&a, &b, b.slice(4..).unwrap()), "C overlaps B");
    refused(Operands::new(&a, &b, &c).bias(&a), "the plan's bias is None");
    assert_eq!(stream.download(&c).unwrap(), [1.0; 24]);
}

#[test]
fn impossible_plans_are_refused() {
    let (stream, desc) = (stream(), MatmulDesc::new(4, 4, 4));
    let refused = |desc, words| assert_refused(Matmul::<f32>::new(&stream, &desc), InvalidArgument, words);
    refused(desc.a(Layout::PACKED.with_ld(3)), "leading dimension of 3");
    refused(desc.c(Layout::TRANSPOSED), "C cannot be transposed");
    refused(desc.batch(2).c(Layout::PACKED.with_batch_stride(15)), "overlap");
    refused(desc.batch(3).a(Layout::PACKED.with_batch_stride(usize::MAX)), "larger than any memory");
    refused(desc.batch(70_000), "too many");
    refused(desc.alignment(3), "alignment");
    refused(MatmulDesc::new(usize::MAX, 1, 1), "too many");
    assert_refused(Matmul::<f32, f16>::new(&stream, &desc), InvalidArgument, "cannot take F32 and give F16");
    assert_refused(Matmul::<f16>::new(&stream, &desc.tf32(true)), InvalidArgument, "tf32");
    if !on_gpu() {
        assert_refused(Matmul::<f32>::new(&stream, &desc.engine(Engine::Builtin)), Unsupported, "for GPUs");
    }
}

#[test]
fn tuning_picks_the_fastest_candidate_within_the_workspace_limit() {
    let stream = stream();
    if let Err(error) = stream.device().matmul_library() {
        assert_eq!(error.kind(), Unsupported, "{error}");
        return crate::support::cannot_run(error.cause());
    }
    let (ones, c) = (
        Buffer::from_slice(&stream, &vec![f16::ONE; 64 * 8192]).unwrap(),
        Buffer::new(stream.device(), 64 * 64).unwrap(),
    );
    for limit in [0, 32 << 20] {
        let desc = MatmulDesc::new(64, 64, 8192).workspace_limit(limit).engine(Engine::Library);
        let mut matmul = Matmul::<f16>::new(&stream, &desc).unwrap();
        assert!(matmul.candidates().iter().all(|candidate| candidate.workspace_bytes <= limit));
        assert_eq!(matmul.candidates()[0].waves.is_some(), stream.device().info().backend == Backend::Nvidia);

        let times = matmul.tune(&stream).unwrap();
        println!("{:?}\n{times:?}", matmul.candidates());
        assert_eq!(times.len(), matmul.candidates().len());
        assert_eq!(times[matmul.chosen().unwrap()].as_ref(), times.iter().flatten().min());
        // On a stream whose workspace has not been made yet.
        let fresh = Stream::new(stream.device()).unwrap();
        fresh.fill(&c, 0.0).unwrap();
        matmul.run(&fresh, Operands::new(&ones, &ones, &c)).unwrap();
        assert_eq!(fresh.download(&c).unwrap(), [8192.0; 64 * 64]);
    }
}
