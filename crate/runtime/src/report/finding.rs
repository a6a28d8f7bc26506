//! What the sanitizer found, in the form that people and programs read.

use serde::Serialize;
use webcl_front::{Location, Report, Sources};
use webcl_ir::order::sort_by_number;
use webcl_ir::{Diagnostic, Object};
use webcl_passes::Prepared;
use webcl_passes::sanitize::{self, Record};

/// Each place in the source gives one finding, and more while a launch has fewer than this many.
const MAX_FINDINGS: usize = 64;

/// The report's code is `out-of-range`, `misaligned`, `data-race`, `divergent-barrier` or
/// `race-check-incomplete`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    #[serde(flatten)]
    pub report: Report,
    /// An atomic counts as a write.
    #[cfg_attr(feature = "typescript", ts(type = r#""read" | "write" | "barrier""#))]
    pub access: &'static str,
    /// The declared type has so many bytes.
    pub size: u32,
    /// This is the global id.
    pub work_item: [u32; 3],
    /// A pointer to nothing has no object.
    pub object: Option<String>,
    pub object_size: u32,
    /// The first byte is so far from the object's start, unless the offset overflowed.
    pub offset: Option<i64>,
    /// The access reaches so many bytes past the end or, if negative, before the start.
    pub distance: Option<i64>,
    /// This place in the source did so this often in the launch.
    pub count: u32,
    /// The rival is the other party to a race or a divergence.
    pub rival: Option<Rival>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Rival {
    /// A work-item that came to no other barrier has no location.
    pub location: Option<Location>,
    #[cfg_attr(feature = "typescript", ts(type = r#""read" | "write" | "barrier""#))]
    pub access: &'static str,
    pub work_item: [u32; 3],
}

/// Gives the size in bytes that an object had in the launch.
type SizeOf<'a> = &'a dyn Fn(&Object) -> u32;

pub(crate) fn read(sources: &Sources, prepared: &Prepared, size_of: SizeOf, findings: &[u8]) -> Vec<Finding> {
    let mut records = sanitize::decode(&prepared.sites, findings);
    let joined = |words: [u32; 4]| words.into_iter().fold(0, |all, word| all << 32 | u128::from(word));
    sort_by_number(&mut records, |&Record { global_id: [x, y, z], .. }| joined([0, z, y, x]));
    sort_by_number(&mut records, |Record { site, misaligned, .. }| {
        let kind = 2 * u32::from(site.check.write) + u32::from(*misaligned);
        joined([site.span.file, site.span.start, site.span.end, kind])
    });
    let places = records.chunk_by(|a, b| (a.site, a.misaligned) == (b.site, b.misaligned));
    let each = (MAX_FINDINGS / places.clone().count().max(1)).max(1);
    let kept = places.flat_map(|place| place.iter().take(each));
    kept.map(|record| describe(sources, prepared, size_of, record)).collect()
}

fn describe(sources: &Sources, prepared: &Prepared, size_of: SizeOf, record: &Record) -> Finding {
    let Record { site, misaligned, count, global_id, offset, .. } = *record;
    let object = record.object.and_then(|id| prepared.module.objects.get(id));
    let object_size = object.map_or(0, size_of);
    let size = site.check.size;
    let offset = offset.filter(|_| object.is_some());
    let distance =
        offset.map(|at| if at < 0 { at } else { (at + i64::from(size) - i64::from(object_size)).max(0) });
    let name =
        object.map(
            |object| if object.name.is_empty() { "a temporary".into() } else { format!("`{}`", object.name) },
        );
    let place = match (name, offset.zip(distance)) {
        (None, _) => "through a pointer to nothing".into(),
        (Some(name), None) => format!("at an offset from {name} that overflows"),
        (Some(name), Some((at, _))) if misaligned => {
            format!("at byte {at} of {name}, though its type needs a multiple of {}", site.check.align)
        }
        (Some(name), Some((at, ..0))) => {
            format!("that starts {} before {name} ({})", bytes(-at), bytes(object_size.into()))
        }
        (Some(name), Some((at, past))) => {
            format!(
                "at byte {at} of {name} ({}), which ends {} past its end",
                bytes(object_size.into()),
                bytes(past)
            )
        }
    };
    let access = if site.check.write { "write" } else { "read" };
    let [x, y, z] = global_id;
    let times = if count > 1 { format!(" (one of {count} here)") } else { String::new() };
    let message =
        format!("work-item ({x}, {y}, {z}) made a {access} of {} {place}{times}", bytes(size.into()));
    let code = if misaligned { "misaligned" } else { "out-of-range" };
    let mut diagnostic = Diagnostic::error(code, site.span, message);
    if let Some(object) = object.filter(|object| !object.name.is_empty()) {
        diagnostic = diagnostic.see(object.span, "declared here");
    }
    Finding {
        report: sources.report(&diagnostic),
        access,
        size,
        work_item: global_id,
        object: object.map(|object| object.name.to_string()),
        object_size,
        offset,
        distance,
        count,
        rival: None,
    }
}

fn bytes(count: i64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}
