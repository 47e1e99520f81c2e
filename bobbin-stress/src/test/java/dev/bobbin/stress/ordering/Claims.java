package dev.bobbin.stress.ordering;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The "Pairs with" comments in core that a jcstress test puts to the proof. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Claims {
  /** Each as {@code File.method}. A method's second comment is {@code File.method#2}. */
  String[] value();
}
