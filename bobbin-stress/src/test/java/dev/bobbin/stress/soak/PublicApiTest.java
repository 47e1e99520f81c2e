package dev.bobbin.stress.soak;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void soakUsesOnlyThePublicApi() {
    // By location: the tests of this module look inside Bobbin, and its main classes may not.
    var mainClasses = Soak.class.getProtectionDomain().getCodeSource().getLocation();
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..bobbin.internal..")
        .check(new ClassFileImporter().importUrl(mainClasses));
  }
}
