//! The keywords of `imshow` that say how an array looks.

use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::PyBool;
use vkhip::viewer::{self, Aspect};

use crate::raise;

#[pyclass(frozen)]
pub struct Style(pub viewer::Style);

#[derive(FromPyObject)]
enum NameOrNumber {
    #[pyo3(annotation = "str")]
    Name(String),
    #[pyo3(annotation = "float")]
    Number(f64),
}

fn parsed<T: FromStr<Err = vkhip::Error>>(name: Option<&str>) -> PyResult<Option<T>> {
    name.map(str::parse).transpose().map_err(raise)
}

#[pymethods]
impl Style {
    #[new]
    #[pyo3(signature = (cmap, *, vmin=None, vmax=None, norm=None, robust=false, center=None, layout=None, aspect=None, origin=None))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        cmap: Option<&str>,
        vmin: Option<f64>,
        vmax: Option<f64>,
        norm: Option<&str>,
        robust: bool,
        center: Option<Bound<PyAny>>,
        layout: Option<&str>,
        aspect: Option<NameOrNumber>,
        origin: Option<&str>,
    ) -> PyResult<Self> {
        // As in xarray, `center=False` means no center.
        let center = center.filter(|center| !center.is(PyBool::new(center.py(), false)));
        let aspect = match aspect {
            Some(NameOrNumber::Name(name)) => name.parse().map_err(raise)?,
            Some(NameOrNumber::Number(ratio)) => Aspect::Ratio(ratio),
            None => Aspect::default(),
        };
        let style = viewer::Style::new()
            .vmin(vmin)
            .vmax(vmax)
            .norm(parsed(norm)?.unwrap_or_default())
            .robust(robust)
            .center(center.map(|center| center.extract()).transpose()?)
            .layout(parsed(layout)?)
            .aspect(aspect)
            .origin(parsed(origin)?.unwrap_or_default());
        Ok(Self(parsed(cmap)?.map_or(style, |cmap| style.cmap(cmap))))
    }
}
