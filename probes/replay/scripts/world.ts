/** The kit wraps each script of this folder in a function that takes this argument. */
declare const given: unknown

void given

export {}
