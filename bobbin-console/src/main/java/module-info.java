/** A live web page for Bobbin's pools. */
@SuppressWarnings("requires-automatic") // Neither HdrHistogram nor a WebJar declares a module.
module dev.bobbin.console {
  requires transitive dev.bobbin;
  requires com.fasterxml.jackson.databind;
  requires HdrHistogram;
  requires jdk.httpserver;
  requires uplot;
  requires static org.jspecify;

  exports dev.bobbin.console;

  opens dev.bobbin.console to
      com.fasterxml.jackson.databind;
}
