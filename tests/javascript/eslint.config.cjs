const { configs } = require("@eslint/js");

module.exports = [
    configs.recommended,
    {
        rules: {
            "no-undef": "off", // tsc finds those, and knows the browser's names
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
            eqeqeq: "error",
            "max-lines-per-function": ["error", 60],
            // A trace's text must never be read as markup.
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
            ],
        },
    },
];
