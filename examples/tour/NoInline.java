/** Hearth keeps a method out of line if it has any annotation of this name, so its code can be read alone. */
@interface NoInline {}
