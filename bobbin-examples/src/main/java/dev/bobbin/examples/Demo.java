package dev.bobbin.examples;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code ./demo} command. */
@Command(
    name = "demo",
    description = "Shows Bobbin at work. With no command, it runs checksum.",
    subcommands = {
      Checksum.class,
      Crawl.class,
      Consume.class,
      Batch.class,
      Depot.class,
      Overload.class,
      Rhythms.class,
      Watch.class,
      Cluster.class
    })
public final class Demo {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this text.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Demo())
            .setExpandAtFiles(false) // A folder's name may begin with @.
            .setSubcommandsCaseInsensitive(true)
            .execute(args.length == 0 ? new String[] {"checksum"} : args));
  }
}
