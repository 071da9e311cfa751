// What the streamer holds. None of it is in the page.

export { Pond } from "./pond.ts";
export { Visitor } from "./visitor.ts";
