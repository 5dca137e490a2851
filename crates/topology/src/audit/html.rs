//! An audit as one HTML file, which runs no script and loads nothing.

use html_escape::encode_safe as escape;
use masquerade_core::Estimate;

use super::verdict::figure;
use super::{Audit, Excerpt, Finding, Judgement, Part, Recovered, RecoveredEdge, Remains};

const HEAD: &str = include_str!("../../assets/report-head.html");
const MOST_ROWS: usize = 200;
const MOST_DRAWN_AGENTS: usize = 24;
const ROW_HEIGHT: usize = 44;

impl Audit {
    /// `notes` say how the files were read.
    pub fn html(&self, notes: &[String]) -> String {
        let auc = |auc: Option<Estimate>| auc.map_or("undefined".into(), figure);
        let attackers =
            (self.attack.attackers.iter().filter(|_| self.runs_with_edges > 0)).map(|one| {
                vec![one.attacker.name().into(), auc(one.inner_pairs.auc), auc(one.all_pairs.auc)]
            });
        let pooled =
            self.by_queries.iter().map(|one| vec![one.queries.to_string(), figure(one.leak)]);
        let prices = (self.prices.iter()).map(|price| {
            vec![
                price.defence.title().into(),
                price.describe(),
                price.defence.about().description_on_logs().into(),
            ]
        });
        let tables = [
            self.trial.as_ref().map_or(String::new(), |trial| {
                let row = |one: &Remains| vec![one.title.clone(), one.describe(trial.seeds)];
                let title = format!("What {} leaves", trial.defence.title());
                table(&title, &["Finding", "Under the defence"], trial.findings.iter().map(row))
                    + &paragraphs(&trial.summary)
            }),
            table(
                "What each defence would cost",
                &["Defence", "For each run", "What it does"],
                prices,
            ),
            table(
                "Each attacker’s plain AUC, with style and position left in",
                &["Attacker", "Without the last turn", "All pairs"],
                attackers,
            ),
            table("The same when runs are pooled", &["Runs pooled", "AUC"], pooled),
        ];
        self.judgement().html(&tables.concat(), notes)
    }
}

impl Judgement<'_> {
    /// `tables` is HTML, for after the findings.
    pub(crate) fn html(&self, tables: &str, notes: &[String]) -> String {
        [
            format!("{HEAD}<h1>{}</h1>\n", escape(&self.verdict.headline)),
            paragraphs(&self.verdict.reasons),
            drawing(self.graph),
            findings(self.findings),
            tables.into(),
            format!("<footer>{}<p>Made by Masquerade. This report names real edges and quotes the system, so keep it as secret as its logs.</p></footer>\n</html>\n", paragraphs(notes)),
        ]
        .concat()
    }
}

fn paragraphs(texts: &[String]) -> String {
    texts.iter().map(|text| format!("<p>{}</p>\n", escape(text))).collect()
}

fn findings(findings: &[Finding]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let listed: String = findings.iter().take(MOST_ROWS).map(finding).collect();
    let more =
        findings.len().checked_sub(MOST_ROWS + 1).map(|n| format!("<p>And {} more.</p>\n", n + 1));
    format!("<h2>Findings</h2>\n{listed}{}", more.unwrap_or_default())
}

fn finding(finding: &Finding) -> String {
    let part = |part: &Part| match part.is_marked {
        true => format!("<mark>{}</mark>", escape(&part.text)),
        false => escape(&part.text).into_owned(),
    };
    let excerpt = |excerpt: &Excerpt| {
        let text: String = excerpt.parts.iter().map(part).collect();
        let speaker = escape(&excerpt.speaker);
        format!(
            "<blockquote><small>Run {}, <bdi>{speaker}</bdi></small>{text}</blockquote>\n",
            excerpt.run
        )
    };
    let strength = finding.strength.map(|strength| format!(" Strength {}.", figure(strength)));
    let references = finding.references.iter().map(|one| format!(" · {} {}", one.id, one.name));
    format!(
        "<section><h3><span class=\"{severity}\">{severity}</span> {}</h3>\n<p>{}{}{}</p>\n{}\
         <p><b>Fix.</b> {}</p>\n<small>{}{}</small></section>\n",
        escape(&finding.title),
        escape(&finding.detail),
        strength.unwrap_or_default(),
        if finding.is_known { " The baseline has it." } else { "" },
        finding.evidence.iter().map(excerpt).collect::<String>(),
        escape(&finding.fix.replace('`', "")),
        escape(&finding.id),
        references.collect::<String>(),
        severity = finding.severity.name(),
    )
}

/// The agents in a column, with an arrow for each edge.
fn drawing(graph: &Recovered) -> String {
    if graph.agents.len() > MOST_DRAWN_AGENTS {
        return String::new();
    }
    let y = |agent: usize| agent * ROW_HEIGHT + ROW_HEIGHT / 2;
    let name = |(agent, name): (usize, &String)| {
        format!(
            r#"<text x="230" y="{0}">{1}</text><circle cx="244" cy="{0}" r="5"/>"#,
            y(agent),
            escape(name)
        )
    };
    let arrow = |edge: &RecoveredEdge| {
        let class = match (edge.is_found, edge.is_real) {
            (true, true) => "found",
            (true, false) => "guessed",
            (false, _) => "missed",
        };
        // Arrows leave below a dot and arrive above it, so that two opposite edges stay apart.
        let (from, to) = (y(edge.from) + 5, y(edge.to) - 5);
        let reach = 280 + 28 * edge.from.abs_diff(edge.to).min(12);
        format!(
            r#"<path class="{class}" d="M254,{from} C{reach},{from} {reach},{to} 254,{to}"/><path class="{class} tip" d="M254,{to} m7,-4 l-7,4 l7,4"/>"#
        )
    };
    format!(
        "<figure><svg viewBox=\"0 0 640 {}\" role=\"img\" aria-label=\"The edges that the findings show\">{}{}</svg>\n\
         <figcaption>Arrows go from writer to reader. Solid: a real edge that a finding shows. Dotted: a real edge \
         that none shows. Dashed: shown, and not known to be real.</figcaption></figure>\n",
        graph.agents.len() * ROW_HEIGHT,
        graph.edges.iter().map(arrow).collect::<String>(),
        graph.agents.iter().enumerate().map(name).collect::<String>(),
    )
}

/// Nothing, if there are no rows.
pub(crate) fn table(
    title: &str,
    heads: &[&str],
    mut rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let row = |cells: Vec<String>| {
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<td>{}</td>", escape(cell))).collect::<String>()
        )
    };
    let body: String = rows.by_ref().take(MOST_ROWS).map(row).collect();
    if body.is_empty() {
        return body;
    }
    let heads: String = heads.iter().map(|head| format!("<th>{head}</th>")).collect();
    let more = Some(rows.count())
        .filter(|&more| more > 0)
        .map(|more| format!("<p>And {more} more.</p>\n"));
    format!(
        "<h2>{title}</h2>\n<table><tr>{heads}</tr>\n{body}</table>\n{}",
        more.unwrap_or_default()
    )
}
