// Asks a step's question before the step is shown. Each choice comes with its verdict and comment.
import { remarks } from "./details.js";
import { classes, html } from "./elements.js";
import { trace, viewer } from "./viewer.js";
import { prose } from "./words.js";

/** @type {Set<Choice>} */
const picked = new Set();
/** @type {Map<number, {right: boolean, comment: string}>} by step */
const grades = new Map();

/** @returns {number | undefined} its step */
export function nextQuestion() {
    /** @type {number[]} */
    const steps = trace.contents.find("questions");
    return steps.find((step) => step > viewer.step + (viewer.question ? 1 : 0));
}

export function poseQuestion() {
    const step = nextQuestion();
    if (!step) return;
    picked.clear();
    viewer.pose(step);
}

/** @param {Question} question */
function gradeReply({ rule, choices, solution }) {
    const [first] = picked;
    if (rule !== "set")
        return { right: first.valid, comment: first.comment + (first.valid ? "" : solution) };
    const extra = [...picked].find(({ valid }) => !valid);
    const missed = choices.find((choice) => choice.valid && !picked.has(choice));
    if (!extra && !missed) return { right: true, comment: "Right." };
    return { right: false, comment: (extra?.comment ?? "") + (missed?.comment ?? "") + solution };
}

/** Picks a choice or, with none, hands in those picked. @param {number} index */
export function replyToQuestion(index) {
    const { question, step } = viewer;
    if (!question) return;
    const choice = question.choices[index];
    if (choice && !picked.delete(choice)) picked.add(choice);
    if (choice && question.rule === "set") {
        viewer.refresh();
        return;
    }
    grades.set(step + 1, gradeReply(question));
    viewer.go(step + 1);
}

/** Sorted, since their own order has the right ones first. @param {Question} question */
function choiceButtons({ rule, choices }) {
    const sorted = [...choices.entries()];
    if (rule !== "whether")
        sorted.sort(([, left], [, right]) =>
            left.text.localeCompare(right.text, "en", { numeric: true }),
        );
    return sorted.map(([index, choice]) =>
        html(
            "button",
            { "data-reply": index, "aria-pressed": String(picked.has(choice)) },
            choice.text,
        ),
    );
}

/** @param {Question} question */
export function questionParts(question) {
    const set = question.rule === "set";
    return [
        ...remarks(question.details),
        html("p", { id: "sentence" }, prose(question.text)),
        set && html("p", "facts", "Pick all that apply, which may be none."),
        html(
            "div",
            { id: "choices" },
            choiceButtons(question),
            set && html("button", { id: "hand-in", "data-reply": -1 }, "Hand in"),
        ),
    ];
}

/** How this step's question was answered, and the way to the next. */
export function quizParts() {
    const grade = grades.get(viewer.step);
    const right = [...grades.values()].filter((each) => each.right).length;
    if (!grade) return [];
    return [
        html(
            "p",
            { id: "grade", class: classes(!grade.right && "failure") },
            grade.right ? "✓ " : "✗ ",
            grade.comment,
            html("span", "facts", ` ${right} of ${grades.size} right`),
        ),
        nextQuestion() && html("button", { class: "ask", "data-action": "quiz" }, "Next question"),
    ];
}
