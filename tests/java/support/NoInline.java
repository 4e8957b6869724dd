package support;

/** Keeps a method out of line on Hearth, which knows the annotation by its simple name. */
public @interface NoInline {}
