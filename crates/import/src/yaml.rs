//! YAML as JSON values, with limits on nesting and on what aliases may expand to.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::limits::{check_nesting, check_part_count};
use crate::{Result, bad_input, ensure};

/// Roughly how many bytes anchors and aliases may copy in one file.
const COPY_BUDGET: usize = 8 << 20;

#[derive(Default)]
pub(crate) struct Document {
    pub value: Value,
    /// The top-level keys in file order, with their lines.
    pub keys: Vec<(String, usize)>,
    /// The top-level keys whose values carry an anchor, as shared defaults do.
    pub anchored: HashSet<String>,
}

pub(crate) fn parse(text: &str) -> Result<Document> {
    let mut parser = Parser::new_from_str(text);
    let mut builder = Builder::default();
    for events in 0.. {
        check_part_count(events)?;
        let (event, mark) = parser.next_token().map_err(|error| {
            bad_input!("this is not valid YAML ({})", error.info()).on_line(error.marker().line())
        })?;
        if event == Event::StreamEnd {
            break;
        }
        builder.take(event, mark.line()).map_err(|error| error.on_line(mark.line()))?;
    }
    Ok(builder.document)
}

/// Tells broken YAML from text that was never meant as YAML.
pub(crate) fn opens_with_key(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(['#', '-']));
    first.is_some_and(|line| line.ends_with(':') || line.contains(": "))
}

#[derive(Clone)]
struct Node {
    value: Value,
    bytes: usize,
    height: usize,
}

/// A list or map that is still being read, with its anchor and the key that awaits a value.
struct Open {
    node: Node,
    anchor: usize,
    key: Option<String>,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    copied: usize,
    document: Document,
}

impl Builder {
    fn take(&mut self, event: Event, line: usize) -> Result<()> {
        let (node, anchor) = match event {
            Event::SequenceStart(anchor, _) => return self.start(Value::Array(vec![]), anchor),
            Event::MappingStart(anchor, _) => return self.start(Map::new().into(), anchor),
            Event::SequenceEnd | Event::MappingEnd => match self.open.pop() {
                Some(open) => (open.node, open.anchor),
                None => return Ok(()),
            },
            Event::Scalar(text, style, anchor, _) => {
                let bytes = text.len() + size_of::<Value>();
                (Node { value: scalar(text, style), bytes, height: 0 }, anchor)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor).cloned();
                let node = node.ok_or_else(|| bad_input!("an alias refers to itself"))?;
                self.copied += node.bytes;
                (node, 0)
            }
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.copied += node.bytes;
            self.anchors.insert(anchor, node.clone());
            if let [top] = &self.open[..] {
                self.document.anchored.extend(top.key.clone());
            }
        }
        if self.copied > COPY_BUDGET {
            return Err(bad_input!("the YAML aliases expand past {} MB", COPY_BUDGET >> 20));
        }
        check_nesting(self.open.len() + node.height)?;
        self.place(node, line)
    }

    fn start(&mut self, value: Value, anchor: usize) -> Result<()> {
        let node = Node { value, bytes: size_of::<Value>(), height: 1 };
        self.open.push(Open { node, anchor, key: None });
        check_nesting(self.open.len())
    }

    fn place(&mut self, node: Node, line: usize) -> Result<()> {
        let is_top = self.open.len() == 1;
        let Some(parent) = self.open.last_mut() else {
            if !node.value.is_null() {
                let is_first = self.document.value.is_null();
                ensure!(is_first, "the file holds more than one YAML document");
                self.document.value = node.value;
            }
            return Ok(());
        };
        parent.node.bytes += node.bytes;
        parent.node.height = parent.node.height.max(node.height + 1);
        match (&mut parent.node.value, parent.key.take()) {
            (Value::Array(items), _) => items.push(node.value),
            (Value::Object(fields), Some(key)) if key == "<<" => merge(fields, node.value),
            (Value::Object(fields), Some(key)) => {
                ensure!(!is_top || !fields.contains_key(&key), "{key:?} is defined twice");
                fields.insert(key, node.value);
            }
            _ => {
                let key = node.value.as_str().map_or_else(|| node.value.to_string(), String::from);
                self.document.keys.extend(is_top.then(|| (key.clone(), line)));
                parent.key = Some(key);
            }
        }
        Ok(())
    }
}

fn merge(fields: &mut Map<String, Value>, defaults: Value) {
    match defaults {
        Value::Array(several) => several.into_iter().for_each(|one| merge(fields, one)),
        Value::Object(defaults) => {
            for (key, value) in defaults {
                fields.entry(key).or_insert(value);
            }
        }
        _ => {}
    }
}

/// Numbers stay text, since here they are only ever names.
fn scalar(text: String, style: TScalarStyle) -> Value {
    match (style, text.as_str()) {
        (TScalarStyle::Plain, "" | "~" | "null" | "Null" | "NULL") => Value::Null,
        (TScalarStyle::Plain, "true" | "True") => true.into(),
        (TScalarStyle::Plain, "false" | "False") => false.into(),
        _ => text.into(),
    }
}
