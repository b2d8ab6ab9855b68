// `import` gets the same objects as `require`, so that a program which uses both has one shunt.
export * from "./index.js";
