package dev.bobbin;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.bobbin");

  @Test
  void importsPointDownOnly() {
    noClasses()
        .that()
        .resideInAPackage("dev.bobbin.internal..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.bobbin")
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
