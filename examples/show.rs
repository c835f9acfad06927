//! Looking at a buffer: zoom with the wheel, and point at a value. With no display it is saved as a PNG.

use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};
use vkhip::viewer::{Array, Style, Viewer};
use vkhip::{Context, ContextDesc};

const N: usize = 256;

fn main() -> vkhip::Result<()> {
    let context = Context::with(&ContextDesc::new().presenting())?;
    let stream = Stream::new(context.hip())?;
    let wave = Buffer::from_slice(&stream, &Vec::from_iter((0..N).map(|i| ((i * i) as f32 / 1500.0).sin())))?;
    let product = Buffer::<f32>::new(context.hip(), N * N)?;
    Matmul::<f32>::new(&stream, &MatmulDesc::new(N, N, 1))?.run(&stream, Operands::new(&wave, &wave, &product))?;

    let mut viewer = Viewer::open(&context, "product")?;
    viewer.show(&stream, Array::new(&product, &[N, N])?, &Style::new().cmap("coolwarm".parse()?))?;
    viewer.notices().iter().for_each(|notice| println!("{notice}"));
    viewer.wait()
}
