/**
 * What a part of the core saves for a capture: plain data, which its `restore` takes into a part that is new.
 * Neither copies, so the part that saved must not be used again.
 */
export type Saved<Part extends { save(): unknown }> = ReturnType<Part["save"]>;
