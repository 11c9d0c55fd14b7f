package javax.annotation;

/** Stands in for javax.annotation-api, of which the client uses only this marker. */
public @interface Generated {
  String[] value();

  String comments();
}
