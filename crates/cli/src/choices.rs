//! Flags that take one of a few names.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use masquerade_topology::designers::Designer;
use masquerade_topology::{AttackerKind, DefenceKind};

/// Parses one of the names, and lists them in the help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    options: Vec<(&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(options.iter().map(|(name, _)| *name)).try_map(
        move |chosen: String| {
            options
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(&chosen))
                .map(|(_, value)| *value)
                .ok_or("not an option")
        },
    )
}

pub fn defence() -> impl TypedValueParser<Value = DefenceKind> {
    one_of(DefenceKind::ALL.iter().map(|&kind| (kind.name(), kind)).collect())
}

pub fn attacker() -> impl TypedValueParser<Value = AttackerKind> {
    one_of(AttackerKind::ALL.iter().map(|&kind| (kind.name(), kind)).collect())
}

pub fn designer() -> impl TypedValueParser<Value = Designer> {
    one_of(Designer::ALL.iter().map(|&designer| (designer.name(), designer)).collect())
}
