module fresh {
  requires dev.bobbin;
  requires dev.bobbin.cluster;
  requires dev.bobbin.console;
  requires dev.bobbin.micrometer;
  requires micrometer.core;
}
