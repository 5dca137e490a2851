//! The public benchmarks, and where each is published.

use futures::future::try_join_all;
use masquerade_core::{Result, Task, bad_input};
use masquerade_files::{read_tasks, unzipped};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::designers::Pool;
use crate::lab::Tasks;

const HOST: &str = "https://raw.githubusercontent.com";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Benchmark {
    Mmlu,
    Gsm8k,
    Svamp,
    HumanEval,
    /// The built-in tasks.
    Everyday,
    /// Any other task file.
    Own,
}

/// A benchmark, with those of its tasks that a study uses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub benchmark: Benchmark,
    pub tasks: Tasks,
}

impl Benchmark {
    /// The paper's four, in its order.
    pub const PUBLIC: &[Self] = &[Self::Mmlu, Self::Gsm8k, Self::Svamp, Self::HumanEval];

    pub fn title(self) -> &'static str {
        match self {
            Self::Mmlu => "MMLU",
            Self::Gsm8k => "GSM8K",
            Self::Svamp => "SVAMP",
            Self::HumanEval => "HumanEval",
            Self::Everyday => "Everyday",
            Self::Own => "Own",
        }
    }

    /// All its tasks, from their published address. `fetch` gets each file.
    pub async fn download(self, fetch: impl AsyncFn(&str) -> Result<Vec<u8>>) -> Result<Vec<Task>> {
        let (paths, hash) = self.published().ok_or_else(|| bad_input!("it needs a task file"))?;
        let file = async |path: &String| {
            unzipped(&fetch(&format!("{HOST}/{path}")).await?).map(|bytes| bytes.into_owned())
        };
        let files = try_join_all(paths.iter().map(&file)).await?;
        let digest = files.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
        if format!("{digest:x}") != hash {
            return Err(bad_input!(
                "what came from {HOST}/{} does not match its pinned hash",
                paths[0]
            ));
        }
        Ok(interleave(files.iter().map(|file| Ok(read_tasks(file)?.tasks)).collect::<Result<_>>()?))
    }

    /// The files, and the SHA-256 of their unzipped contents end to end.
    fn published(self) -> Option<(Vec<String>, &'static str)> {
        // MMLU's authors publish only an archive that browsers may not fetch, so this is a copy.
        let subject = |subject| {
            format!(
                "wslong20/G-safeguard/890c99f1cbc864e9ff0c85859619a14f42bc9cab/PI/datasets/MMLU/test/{subject}_test.csv"
            )
        };
        Some(match self {
            Self::Mmlu => (
                include_str!("../../assets/mmlu-subjects.txt").lines().map(subject).collect(),
                "e9c2325ba9b4d517db278ca3d02ad31f6a2c13f4892ad6c2bc60ba80d06501bb",
            ),
            Self::Gsm8k => (
                vec!["openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/test.jsonl".into()],
                "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14",
            ),
            Self::Svamp => (
                vec!["arkilpatel/SVAMP/689d7ccac74b9983a2ac7cc3b264f441b99e7c53/SVAMP.json".into()],
                "5be77703a6d891ae476d7c082787ad361392aa02453b132516cdd5f4e7934e3e",
            ),
            Self::HumanEval => (
                vec!["openai/human-eval/6d43fb980f9fee3c892a914eda09951f772ad10d/data/HumanEval.jsonl.gz".into()],
                "1d49078ba3e2b196b9344535bef34a43021f038fad9561d6ee7c53450609a6a2",
            ),
            Self::Everyday | Self::Own => return None,
        })
    }
}

/// The first task of each list, then the second of each, so that a few tasks span all subjects.
pub fn interleave(lists: Vec<Vec<Task>>) -> Vec<Task> {
    let mut ranked: Vec<_> =
        lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, task)| task).collect()
}

impl Suite {
    /// The paper takes 100, which comes to several hundred thousand calls for the whole grid.
    pub const DEFAULT_TASKS: usize = 10;

    pub fn new(benchmark: Benchmark, tasks: Vec<Task>) -> Self {
        Self { benchmark, tasks: Tasks::Own(tasks) }
    }

    pub fn everyday(count: usize) -> Self {
        Self { benchmark: Benchmark::Everyday, tasks: Tasks::BuiltIn(count.min(Tasks::BUILT_IN)) }
    }

    pub fn has_code(&self) -> bool {
        self.pools().contains(&Pool::Code)
    }

    pub(super) fn pools(&self) -> Vec<Pool> {
        match &self.tasks {
            Tasks::BuiltIn(_) => vec![Pool::Knowledge],
            Tasks::Own(tasks) => tasks.iter().map(Pool::for_task).collect(),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let is_built_in = matches!(self.tasks, Tasks::BuiltIn(_));
        if is_built_in != (self.benchmark == Benchmark::Everyday) {
            return Err(bad_input!("the everyday benchmark, and no other, has the built-in tasks"));
        }
        self.tasks.validate().map_err(|error| error.within(self.benchmark.title()))
    }
}
