//! The page's end of the Python sandbox in `public/python`.

use js_sys::{Function, Promise, Reflect};
use masquerade_models::PYTHON_SECONDS;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// Why the program did not reach its end, if it did not. An error means that Python cannot start.
pub async fn run(program: &str) -> Result<Option<String>, String> {
    let run = async || -> Result<JsValue, JsValue> {
        let sandbox = Reflect::get(&js_sys::global(), &"runPython".into())?.dyn_into::<Function>();
        let sandbox = sandbox.map_err(|_| "python/sandbox.js did not load")?;
        let running = sandbox.call2(&JsValue::NULL, &program.into(), &PYTHON_SECONDS.into())?;
        JsFuture::from(running.dyn_into::<Promise>()?).await
    };
    run().await.map(|cause| cause.as_string()).map_err(|error| super::cause(&error))
}
