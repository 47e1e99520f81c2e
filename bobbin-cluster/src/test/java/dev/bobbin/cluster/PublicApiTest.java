package dev.bobbin.cluster;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class PublicApiTest {
  @Test
  void clusterUsesOnlyThePublicApi() {
    var mainClasses = ClusterQueue.class.getProtectionDomain().getCodeSource().getLocation();
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..bobbin.internal..")
        .check(new ClassFileImporter().importUrl(mainClasses));
  }
}
