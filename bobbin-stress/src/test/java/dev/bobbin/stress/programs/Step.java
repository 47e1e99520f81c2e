package dev.bobbin.stress.programs;

import java.util.function.Consumer;
import java.util.function.Function;

/** One call on a pool. What it returns or throws is compared. */
record Step(String text, Function<Rig, Object> call) {
  static final String RETURNS = "returns";

  static Step of(String text, Consumer<Rig> action) {
    return new Step(
        text,
        rig -> {
          action.accept(rig);
          return RETURNS;
        });
  }

  @Override
  public String toString() {
    return text;
  }
}
