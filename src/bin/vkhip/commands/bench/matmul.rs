//! One square f32 product, by the library and by the built-in kernel.

use serde_json::json;
use vkhip::Context;
use vkhip::hip::blas::{Element, Engine, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Buffer, Stream};

use super::request::asked_or;
use super::table::{Figures, Table};
use super::timing::{time, wrong};
use crate::engine::{Job, Machine};
use crate::terminal::Failure;

pub fn rows(table: &mut Table, job: &Job, context: &Context) -> Result<(), Failure> {
    let size = job.size.unwrap_or(if context.computes_on_cpu() { 512 } else { 2048 });
    for engine in asked_or(job.matmul, &[Engine::Library, Engine::Builtin]) {
        let name = format!("{engine:?}").to_lowercase();
        let row = json!({"part": "matmul", "engine": name, "size": size, "precision": "f32"});
        table.add(
            format!("matmul {size} f32 {name}"),
            row,
            job.matmul.is_some(),
            measure::<f32>(context, size, engine),
        )?;
    }
    Ok(())
}

pub fn measure<T: Element>(context: &Context, size: usize, engine: Engine) -> Result<Figures, Failure> {
    let stream = Stream::new(context.hip())?;
    let mut random = fastrand::Rng::with_seed(1);
    let matmul = Matmul::<T>::new(&stream, &MatmulDesc::new(size, size, size).engine(engine))?;
    let values: Vec<_> = (0..size * size).map(|_| T::from_f32(random.f32())).collect();
    let corner: f64 = (0..size).map(|i| f64::from(values[i].to_f32()) * f64::from(values[i * size].to_f32())).sum();
    let a = Buffer::from_slice(&stream, &values)?;
    let c = Buffer::new(stream.device(), size * size)?;
    // Fresh memory may hold the other engine's product.
    stream.fill(&c, f32::NAN)?;
    let each = time(2, |count| {
        (0..count).try_for_each(|_| matmul.run(&stream, Operands::new(&a, &a, &c)))?;
        stream.synchronize()
    })?;
    let right = (f64::from(stream.download(c.slice(..1)?)?[0]) / corner - 1.0).abs() < 1e-4;
    if right { Ok(vec![("product_us", json!(each))]) } else { Err(wrong("the product")) }
}
