import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/", "build-*/", "**/.tare/", "**/.venv/"] },
    js.configs.recommended,
    { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
    { ignores: ["web/*.js"], languageOptions: { globals: globals.node } },
    // The last two hold functions that they run in the page.
    {
        files: ["web/*.js", "tests/web/*.mjs", "bench/**/*.mjs"],
        languageOptions: { globals: globals.browser },
    },
];
