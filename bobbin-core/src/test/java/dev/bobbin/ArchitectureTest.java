package dev.bobbin;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.bobbin.internal.dispatch.PoolTask;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.bobbin");

  /** The packages of {@code dev.bobbin.internal}, as in the table of docs/design.md. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of(""),
          List.of(".observe"),
          List.of(".lifecycle"),
          List.of(".bulk"),
          List.of(".retry", ".mailboxes", ".timers"),
          List.of(".admission"),
          List.of(".dispatch"),
          List.of(".workers", ".futures", ".queue"),
          List.of(".threads", ".agents", ".support"));

  @Test
  void importsPointDownOnly() {
    List<String> above = new ArrayList<>();
    for (List<String> layer : LAYERS) {
      String[] packages = layer.stream().map("dev.bobbin.internal"::concat).toArray(String[]::new);
      noClasses()
          .that()
          .resideInAnyPackage(packages)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above.toArray(String[]::new))
          .check(CORE);
      above.addAll(List.of(packages));
    }
    classes()
        .that()
        .resideInAPackage("dev.bobbin.internal..")
        .should()
        .resideInAnyPackage(above.toArray(String[]::new))
        .check(CORE);
  }

  @Test
  void publicTypesAreSeenFromBelowOnlyWhereTheyMustBe() {
    noClasses()
        .that()
        .resideInAPackage("dev.bobbin.internal..")
        .and()
        // These put a pool together, and show it to monitors and JMX.
        .resideOutsideOfPackages("dev.bobbin.internal", "dev.bobbin.internal.observe")
        .and()
        .doNotBelongToAnyOf(PoolTask.class)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.bobbin")
        .check(CORE);
  }

  @Test
  void theApiPackageHoldsPublicTypesOnly() {
    classes()
        .that()
        .resideInAPackage("dev.bobbin")
        .and()
        .areTopLevelClasses()
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .bePublic()
        .check(CORE);
  }

  @Test
  void packagesHaveNoCycle() {
    slices().matching("dev.bobbin.internal.(*)..").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void theWheelHoldsNoThreadAndNoClock() {
    noClasses()
        .that()
        .haveNameMatching(".*\\.(Wheel|Bucket).*")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(Thread|System|Timers)")
        .check(CORE);
  }

  @Test
  void theQueueHoldsNoThreadAndNoClock() {
    noClasses()
        .that()
        .resideInAPackage("..queue")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, System.class, LockSupport.class)
        .check(CORE);
  }
}
