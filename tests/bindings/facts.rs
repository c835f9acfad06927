//! What a file of bindings says about the ABI, on a 64-bit machine, as a table that another file's can be held against.

use std::collections::{BTreeMap, HashMap};

use syn::{Attribute, Expr, Fields, ForeignItem, GenericArgument, Item, Lit, Meta, PathArguments, ReturnType, Type};

/// A constant's value, a function's signature, a struct's size, or with the key `struct.field` a field's place.
pub type Facts = BTreeMap<String, String>;

#[derive(Default)]
struct Types<'a> {
    aliases: HashMap<String, &'a Type>,
    /// The fields, and whether they overlap.
    records: HashMap<String, (Vec<&'a syn::Field>, bool)>,
    enums: Vec<String>,
}

/// `version` picks among items that are marked `cfg(rocm_ver = …)`.
pub fn facts(file: &syn::File, version: &str) -> Facts {
    let chosen = |attributes: &[Attribute]| {
        attributes.iter().all(|attribute| match &attribute.meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                let condition = list.tokens.to_string();
                !condition.contains("rocm_ver") || condition.contains(version)
            }
            _ => true,
        })
    };
    let (mut types, mut facts, mut functions) = (Types::default(), Facts::new(), Vec::new());
    for item in &file.items {
        match item {
            Item::Const(item) if chosen(&item.attrs) => {
                {
                    // Some generators put an enum's name in front of each of its values.
                    let key = item.ident.to_string().replace(&format!("{}_", name(&item.ty).unwrap_or_default()), "");
                    facts.extend(number(&item.expr).map(|value| (key, value.to_string())));
                }
            }
            Item::Type(item) if chosen(&item.attrs) => _ = types.aliases.insert(item.ident.to_string(), &item.ty),
            // bindgen writes an enum's second name so.
            Item::Use(item) => {
                if let syn::UseTree::Path(path) = &item.tree
                    && let syn::UseTree::Rename(renamed) = &*path.tree
                {
                    types.enums.push(renamed.rename.to_string());
                }
            }
            Item::Enum(item) if chosen(&item.attrs) => {
                types.enums.push(item.ident.to_string());
                let value = |variant: &syn::Variant| {
                    Some((variant.ident.to_string(), number(&variant.discriminant.as_ref()?.1)?.to_string()))
                };
                facts.extend(item.variants.iter().filter_map(value));
            }
            Item::Struct(item) if item.ident == "Api" => {
                let field = |field: &syn::Field| match argument(&field.ty) {
                    Some(Type::BareFn(f)) => Some((
                        field.ident.as_ref()?.to_string(),
                        f.inputs.iter().map(|input| input.ty.clone()).collect(),
                        f.output.clone(),
                    )),
                    _ => None,
                };
                functions.extend(item.fields.iter().filter_map(field));
            }
            Item::Struct(item) if chosen(&item.attrs) && matches!(item.fields, Fields::Named(_)) => {
                types.records.insert(item.ident.to_string(), (item.fields.iter().collect(), false));
            }
            Item::Union(item) if chosen(&item.attrs) => {
                types.records.insert(item.ident.to_string(), (item.fields.named.iter().collect(), true));
            }
            Item::ForeignMod(block) if chosen(&block.attrs) => {
                functions.extend(block.items.iter().filter_map(|item| match item {
                    ForeignItem::Fn(item) if chosen(&item.attrs) => Some(signature(&item.sig)),
                    _ => None,
                }))
            }
            Item::Fn(item) if chosen(&item.attrs) => functions.push(signature(&item.sig)),
            _ => {}
        }
    }
    for (name, inputs, output) in functions {
        let inputs: Vec<_> = inputs.iter().map(|input| types.describe(input)).collect();
        let output = if let ReturnType::Type(_, output) = output { types.describe(&output) } else { String::new() };
        facts.insert(name, format!("({}) {output}", inputs.join(", ")));
    }
    for name in types.records.keys() {
        let Some((layout, fields)) = types.record(name) else { continue };
        facts.insert(name.clone(), format!("size and alignment {layout:?}"));
        facts.extend(fields.into_iter().map(|(field, place)| (format!("{name}.{field}"), place)));
    }
    facts
}

fn signature(signature: &syn::Signature) -> (String, Vec<Type>, ReturnType) {
    let input =
        |input: &syn::FnArg| if let syn::FnArg::Typed(input) = input { Some((*input.ty).clone()) } else { None };
    (signature.ident.to_string(), signature.inputs.iter().filter_map(input).collect(), signature.output.clone())
}

fn number(expression: &Expr) -> Option<usize> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) = expression else { return None };
    number.base10_parse().ok()
}

fn name(of: &Type) -> Option<String> {
    if let Type::Path(path) = of { Some(path.path.segments.last()?.ident.to_string()) } else { None }
}

/// The `T` of `Wrapper<T, …>`.
fn argument(of: &Type) -> Option<&Type> {
    let Type::Path(path) = of else { return None };
    let PathArguments::AngleBracketed(arguments) = &path.path.segments.last()?.arguments else { return None };
    if let GenericArgument::Type(argument) = arguments.args.first()? { Some(argument) } else { None }
}

/// A size and an alignment.
type Layout = (usize, usize);

impl<'a> Types<'a> {
    fn resolve<'b>(&self, of: &'b Type) -> &'b Type
    where
        'a: 'b,
    {
        name(of).and_then(|name| self.aliases.get(&name)).map_or(of, |aliased| self.resolve(aliased))
    }

    /// How it is passed, and for a pointer how large its target is, unless that is opaque.
    fn describe(&self, of: &Type) -> String {
        match self.resolve(of) {
            Type::Ptr(pointer) if name(self.resolve(&pointer.elem)).is_some_and(|name| name.contains("Opaque_t")) => {
                "*".into()
            }
            Type::Ptr(pointer) => format!("*{}", self.describe(&pointer.elem)),
            of if name(of).is_some_and(|name| name == "f32" || name == "c_float") => "float".into(),
            of => self.layout(of).filter(|layout| layout.0 > 0).map_or(String::new(), |layout| layout.0.to_string()),
        }
    }

    fn layout(&self, of: &Type) -> Option<Layout> {
        let of = self.resolve(of);
        let size = match of {
            Type::Ptr(_) => 8,
            Type::Array(array) => {
                return self
                    .layout(&array.elem)
                    .zip(number(&array.len))
                    .map(|((size, align), len)| (size * len, align));
            }
            _ => match &*name(of)? {
                "u8" | "i8" | "c_char" | "c_schar" | "c_uchar" | "bool" => 1,
                "u16" | "i16" | "c_short" | "c_ushort" => 2,
                "u32" | "i32" | "f32" | "c_int" | "c_uint" => 4,
                "u64" | "i64" | "f64" | "usize" | "c_long" | "c_ulong" | "c_longlong" | "c_ulonglong" | "Option" => 8,
                wrapper if wrapper.starts_with("__Bindgen") => return self.layout(argument(of)?),
                // Bit fields, which generators spell in different ways.
                "hipDeviceArch_t" => 4,
                name if self.enums.iter().any(|known| known == name) => 4,
                name => return self.record(name).map(|(layout, _)| layout),
            },
        };
        Some((size, size))
    }

    fn record(&self, name: &str) -> Option<(Layout, Vec<(String, String)>)> {
        let (fields, overlap) = self.records.get(name).filter(|_| name != "hipDeviceArch_t")?;
        let (mut end, mut alignment, mut places) = (0usize, 1, Vec::new());
        for field in fields {
            let (size, align) = self.layout(&field.ty)?;
            let offset = if *overlap { 0 } else { end.next_multiple_of(align) };
            places.push((field.ident.as_ref()?.to_string(), format!("{size} bytes at {offset}")));
            (end, alignment) = (end.max(offset + size), alignment.max(align));
        }
        Some(((end.next_multiple_of(alignment), alignment), places))
    }
}
